/// Adds functions to a module.
macro_rules! add {
    ($module:ident: $($function:ident)+) => {
        $($module.add_function(wrap_pyfunction!($function, $module)?)?;)+
    };
}
