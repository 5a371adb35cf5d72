//! The forced moves that are under way.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Glide {
    pub from: [f32; 3],
    pub to: [f32; 3],
    pub start: u64,
    /// It is after the start.
    pub end: u64,
}

impl Glide {
    /// It follows from the time alone, so the length of a tick does not matter.
    pub fn position(&self, now: u64) -> [f32; 3] {
        if now >= self.end {
            return self.to;
        }
        let share = (now - self.start) as f64 / (self.end - self.start) as f64;
        let [from, to] = [self.from, self.to].map(|point| point.map(f64::from));
        std::array::from_fn(|axis| (from[axis] + (to[axis] - from[axis]) * share) as f32)
    }
}
