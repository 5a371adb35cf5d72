//! Who is ahead in a study, and the sentence that says so.

use std::cmp::Reverse;

use super::differences::sign_test;
use super::result::{ArmyStudy, StudyResult};
use super::statistics::{CHANCE, Rate};
use super::words::{counted, list, percent, signed};

/// The share of the fights from which draws and time-outs are named.
pub(super) const WORTH_NAMING: f64 = 0.05;

impl StudyResult {
    /// The first army of each team, from the most wins to the fewest, and by margin among equals.
    pub(super) fn teams(&self) -> Vec<&ArmyStudy> {
        let firsts = self.armies.iter().enumerate().filter(|(place, army)| army.team == *place);
        let mut teams: Vec<_> = firsts.map(|(_, army)| army).collect();
        teams.sort_by(|left, right| right.margin.mean.total_cmp(&left.margin.mean));
        teams.sort_by_key(|army| Reverse(army.wins.count));
        teams
    }

    /// The armies of a team.
    pub(super) fn team_name(&self, team: usize) -> String {
        list(self.armies.iter().filter(|army| army.team == team).map(|army| &army.name))
    }

    /// Whether luck could explain the gap in wins between the two teams that won most.
    pub(super) fn is_even(&self) -> bool {
        let teams = self.teams();
        sign_test(teams[0].wins.count, teams[1].wins.count) >= CHANCE
    }

    /// A few runs that all go one way may be luck, and yet are not even.
    pub(super) fn is_small_gap(&self, wins: u64) -> bool {
        2 * wins <= self.runs
    }

    /// Whether time ran out in half the fights or more.
    pub(super) fn is_stalemate(&self) -> bool {
        2 * self.time_outs.count >= self.runs
    }

    pub(super) fn write_headline(&self) -> String {
        let teams = self.teams();
        let (first, second) = (teams[0], teams[1]);
        let (runs, name) = (counted(self.runs, "run"), self.team_name(first.team));
        let (share, margin) = (percent(first.wins.rate, 0), signed(first.margin.mean));
        let margin = format!("with a margin of {margin} of {}", self.measure);
        let seconds = format!("{:.1} s", self.duration.max);
        let start = match (first.wins.count, self.runs, self.draws.count) {
            (0, 1, 0) => return format!("Nobody won: time ran out after {seconds}"),
            (0, 1, _) => return format!("A draw: every army was beaten after {seconds}"),
            (_, 1, _) => return format!("{name} won in {seconds}, {margin}"),
            (0, ..) => format!("Nobody won in {runs}"),
            (most, ..) if most == second.wins.count => {
                let tied = teams.iter().filter(|army| army.wins.count == most);
                let tied = list(tied.map(|army| self.team_name(army.team)));
                format!("A tie: {tied} each won {share} of {runs}")
            }
            _ if self.is_even() => {
                let (other, own) = (self.team_name(second.team), percent(second.wins.rate, 0));
                format!("{name} won {share} of {runs} and {other} {own}, a gap that may be luck")
            }
            _ => format!("{name} won {share} of {runs}, {margin}"),
        };
        start + &self.undecided(first.wins.count - second.wins.count)
    }

    /// Names the time-outs and the draws, if they are many or could have closed a `gap` in wins.
    pub(super) fn undecided(&self, gap: u64) -> String {
        let clause = |rate: &Rate, words: &str| {
            let matters = rate.count > 0 && (rate.rate >= WORTH_NAMING || rate.count >= gap);
            matters.then(|| format!("; {words} in {}", percent(rate.rate, 0)))
        };
        let time_outs = clause(&self.time_outs, "time ran out");
        time_outs.into_iter().chain(clause(&self.draws, "every army was beaten")).collect()
    }
}
