//! The caller's arrays and structs, which an earlier or a later header may have laid out.

use std::mem::MaybeUninit;

use crate::boundary::{Status, check_array, failure, put};
use crate::layout::Growing;
use crate::numbers::{MANIPLE_ERROR_ARGUMENT, MANIPLE_ERROR_BUFFER};

/// The caller's array, whose structs may be smaller or larger than this version's. It may be
/// uninitialised if it is only written.
pub(crate) struct Array<T> {
    first: *mut T,
    pub count: usize,
    stride: usize,
}

impl<T: Growing> Array<T> {
    /// An array to write, of structs of `stride` bytes.
    pub unsafe fn strided(
        first: *const T,
        count: usize,
        stride: usize,
        name: &str,
    ) -> Status<Self> {
        check_array(first, count, stride, name)?;
        if stride < T::LEAST_SIZE {
            let problem = format_args!(
                "`{name}` has a size of {stride}, and needs at least {}: build the program with this library's maniple.h",
                T::LEAST_SIZE
            );
            return Err(failure(MANIPLE_ERROR_ARGUMENT, problem));
        }
        Ok(Self { first: first.cast_mut(), count, stride })
    }

    /// An array to read. It refuses a struct that asks for what only a later version can do.
    pub unsafe fn input(first: *const T, count: usize, stride: usize, name: &str) -> Status<Self> {
        let array = unsafe { Self::strided(first, count, stride, name) }?;
        let sets_later_field = |place: usize| {
            let item = first.cast::<u8>().wrapping_add(place * stride);
            (size_of::<T>()..stride).any(|byte| unsafe { item.add(byte).read() } != 0)
        };
        if stride > size_of::<T>() && (0..count).any(sets_later_field) {
            let problem = format_args!("`{name}` sets a field that this version does not have");
            return Err(failure(MANIPLE_ERROR_ARGUMENT, problem));
        }
        Ok(array)
    }

    /// Fields that the caller's version does not have are 0, which is their default.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> {
        let Self { first, count, stride } = *self;
        // SAFETY: the constructor's caller vouches for `count` items, and zeros are a valid `T`.
        (0..count).map(move |place| unsafe {
            let item = first.byte_add(place * stride);
            if stride >= size_of::<T>() { item.read() } else { read_shorter(item, stride) }
        })
    }
}

#[cold]
unsafe fn read_shorter<T: Growing>(item: *const T, size: usize) -> T {
    let mut whole = MaybeUninit::<T>::zeroed();
    unsafe {
        whole.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(item.cast(), size);
        whole.assume_init()
    }
}

/// Takes the struct by value, so that the usual path need not keep it in memory.
#[cold]
unsafe fn write_shorter<T>(item: *mut T, size: usize, value: T) {
    unsafe { item.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), size) }
}

impl<T> Array<T> {
    /// An array of plain values.
    pub unsafe fn new(first: *const T, count: usize, name: &str) -> Status<Self> {
        check_array(first, count, size_of::<T>(), name)?;
        Ok(Self { first: first.cast_mut(), count, stride: size_of::<T>() })
    }

    /// Fields that this version does not have become 0, and those that the caller's lacks are left out.
    #[inline]
    pub fn fill(&mut self, values: impl IntoIterator<Item = T>) {
        (0..self.count).zip(values).for_each(|(place, value)| self.set(place, value));
    }

    /// As `fill`, for one item.
    #[inline(always)]
    pub fn set(&mut self, place: usize, value: T) {
        assert!(place < self.count);
        // SAFETY: the constructor's caller vouches for `count` items.
        unsafe {
            let item = self.first.byte_add(place * self.stride);
            match self.stride.checked_sub(size_of::<T>()) {
                Some(0) => item.write(value),
                Some(tail) => {
                    item.write(value);
                    item.add(1).cast::<u8>().write_bytes(0, tail);
                }
                None => write_shorter(item, self.stride, value),
            }
        }
    }

    /// Fills it with all of `values` and tells the caller how many there are, or refuses if they do not fit.
    pub unsafe fn give(mut self, values: impl IntoIterator<Item = T>, count: *mut usize) -> Status {
        let mut needed = 0;
        let mut values = values.into_iter().inspect(|_| needed += 1);
        self.fill(&mut values);
        values.for_each(drop);
        unsafe { self.make_room(needed, count) }
    }

    /// Tells the caller how many items there are, and refuses if they do not fit.
    pub unsafe fn make_room(&self, needed: usize, count: *mut usize) -> Status {
        unsafe { put(count, "count", || Ok(needed)) }?;
        if needed <= self.count {
            Ok(())
        } else {
            Err(failure(MANIPLE_ERROR_BUFFER, format_args!("the buffer must hold {needed}")))
        }
    }
}

/// Reads a struct that begins with its size.
pub(crate) unsafe fn sized<T: Growing>(pointer: *const T, name: &str) -> Status<T> {
    check_array(pointer, 1, size_of::<T>(), name)?;
    let size = unsafe { pointer.cast::<u32>().read() } as usize;
    let array = unsafe { Array::input(pointer, 1, size, name) }?;
    Ok(array.iter().next().expect("the array has one item"))
}

/// Writes a struct of which the caller has `size` bytes. It is only made if there is somewhere to put it.
pub(crate) unsafe fn put_sized<T: Growing>(
    pointer: *mut T,
    size: usize,
    name: &str,
    make: impl FnOnce() -> Status<T>,
) -> Status {
    let mut array = unsafe { Array::strided(pointer, 1, size, name) }?;
    make().map(|value| array.set(0, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A struct whose first version ended with `first`.
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Grown {
        size: u32,
        first: u32,
        added: u32,
    }

    // SAFETY: it has only integers.
    unsafe impl Growing for Grown {
        const LEAST_SIZE: usize = 8;
    }

    #[test]
    fn a_struct_from_before_it_grew_is_read_with_the_default_of_the_new_field() {
        let words = [8_u32, 5, 8, 6];
        let expected = [5, 6].map(|first| Grown { size: 8, first, added: 0 });
        let array = unsafe { Array::<Grown>::input(words.as_ptr().cast(), 2, 8, "grown") };
        assert_eq!(array.ok().unwrap().iter().collect::<Vec<_>>(), expected);
        assert_eq!(unsafe { sized(words.as_ptr().cast(), "grown") }.ok(), Some(expected[0]));
    }

    #[test]
    fn a_struct_from_before_it_grew_is_written_up_to_its_size() {
        let mut words = [7_u32; 5];
        let array = unsafe { Array::strided(words.as_mut_ptr().cast(), 2, 8, "grown") };
        array.ok().unwrap().fill([5, 6].map(|first| Grown { size: 8, first, added: 9 }));
        assert_eq!(words, [8, 5, 8, 6, 7]);
    }
}
