mod changes;
mod gaps;
mod vacuous;
mod verdict;
