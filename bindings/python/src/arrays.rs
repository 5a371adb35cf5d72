//! Arrays in and out. No pointer into a world is ever lent to Python.

use std::marker::PhantomData;

use maniple_c::ManipleEvent;
use pyo3::buffer::{Element, PyBuffer};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyFloat, PyInt};

use crate::errors::{Result, invalid};

/// One number for each row of a call, or the same for all.
pub struct Column<T> {
    first: *const T,
    stride: isize,
    rows: usize,
    /// One of these holds what `first` points to. An array cannot be resized while it lends a buffer.
    _owner: (Option<PyBuffer<T>>, Option<Box<T>>),
}

impl<T: Element + for<'a, 'py> FromPyObject<'a, 'py>> Column<T> {
    pub fn constant(value: T) -> Self {
        let value = Box::new(value);
        Self { first: &raw const *value, stride: 0, rows: usize::MAX, _owner: (None, Some(value)) }
    }

    /// A number, or an array of `rows` items of exactly this type.
    pub fn new(object: &Bound<PyAny>, rows: usize) -> Result<Self> {
        if object.is_instance_of::<PyInt>() || object.is_instance_of::<PyFloat>() {
            return Ok(Self::constant(object.extract().map_err(Into::<PyErr>::into)?));
        }
        let buffer = PyBuffer::<T>::get(object)?;
        if buffer.shape() != [rows] || buffer.suboffsets().is_some() {
            return Err(invalid(format_args!("expected {rows} items, not {:?}", buffer.shape())));
        }
        let (first, stride) = (buffer.buf_ptr().cast_const().cast(), buffer.strides()[0]);
        Ok(Self { first, stride, rows, _owner: (Some(buffer), None) })
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> T {
        // SAFETY: the row is the last of those that are asked for.
        unsafe { self.cells(row.saturating_add(1)).get(row) }
    }

    /// The first `rows` rows, for a loop that checks no bound and keeps all in registers.
    #[inline(always)]
    pub fn cells(&self, rows: usize) -> Cells<'_, T> {
        assert!(rows <= self.rows);
        Cells { first: self.first, stride: self.stride, column: PhantomData }
    }
}

pub struct Cells<'a, T> {
    first: *const T,
    stride: isize,
    column: PhantomData<&'a Column<T>>,
}

impl<T> Cells<'_, T> {
    /// # Safety
    /// `row` is one of those that [`Column::cells`] was asked for.
    #[inline(always)]
    pub unsafe fn get(&self, row: usize) -> T {
        // SAFETY: the row is within the buffer. A callback may write to it, so no reference is made.
        unsafe { self.first.byte_offset(row as isize * self.stride).read_unaligned() }
    }
}

/// A type with no padding, so that all of its bytes may be shown.
pub trait Plain: Copy {}

impl Plain for bool {}
impl Plain for f32 {}
impl Plain for u64 {}
impl Plain for [f32; 3] {}
impl Plain for ManipleEvent {}

/// The bytes of `items`, for `numpy.frombuffer`.
pub fn bytes<T: Plain>(
    py: Python,
    items: impl ExactSizeIterator<Item = T>,
) -> Result<Py<PyByteArray>> {
    let array = PyByteArray::new_with(py, items.len().saturating_mul(size_of::<T>()), |bytes| {
        for (place, item) in bytes.chunks_exact_mut(size_of::<T>()).zip(items) {
            // SAFETY: `place` has the size of one item.
            unsafe { place.as_mut_ptr().cast::<T>().write_unaligned(item) };
        }
        Ok(())
    });
    Ok(array?.unbind())
}

/// The same for what may be many megabytes. NumPy asks for large pages and does not clear them, which
/// takes a `bytearray` longer than filling it.
pub fn large_bytes<T: Plain>(
    py: Python,
    items: impl ExactSizeIterator<Item = T>,
) -> Result<Py<PyAny>> {
    let length = items.len().saturating_mul(size_of::<T>());
    let array = py.import("numpy")?.call_method1("empty", (length, "u1"))?;
    let buffer = PyBuffer::<u8>::get(&array)?;
    assert!(!buffer.readonly() && buffer.is_c_contiguous());
    let first = buffer.buf_ptr().cast::<T>();
    for (place, item) in (0..buffer.len_bytes() / size_of::<T>()).zip(items) {
        // SAFETY: the place is within the buffer, which nothing else knows yet.
        unsafe { first.add(place).write_unaligned(item) };
    }
    Ok(array.unbind())
}
