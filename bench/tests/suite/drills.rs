use maniple::Parallelism;
use maniple_bench::{Drill, Task};

#[test]
fn every_drill_passes_its_check_after_its_work_and_not_before() {
    for task in Task::all() {
        let mut drill = Drill::new(task, 100, Parallelism::Serial).unwrap();
        for _ in 0..2 {
            drill.prepare().unwrap();
            assert!(drill.check().is_err(), "{task}");
            drill.work().unwrap();
            drill.check().unwrap();
        }
    }
}
