//! How studies and stories learn of misses, drains and healing.

use super::World;
use crate::state::audit::AuditRow;
use crate::state::view::View;

impl World {
    /// From now on, keeps the rows of [`View::audited`]. It changes no result.
    #[doc(hidden)]
    pub fn start_audit(&mut self) {
        self.parts.state.audit.is_on = true;
    }
}

impl View {
    /// How many rows came earlier, and the rows since the last tick began.
    #[doc(hidden)]
    #[inline]
    pub fn audited(&self) -> (u64, &[AuditRow]) {
        (self.audit.earlier, &self.audit.rows)
    }
}
