"""The rules of a small lending library."""

from dataclasses import dataclass
from datetime import date, timedelta

LOAN_PERIOD = timedelta(days=21)
MOST_LOANS = 3
CENTS_PER_DAY = 20
HIGHEST_FEE = 500


class Refused(Exception):
    """The library does not lend this book to this member."""


@dataclass(frozen=True)
class Loan:
    member: str
    due: date


class Library:
    def __init__(self) -> None:
        self._loans: dict[str, Loan] = {}

    def lend(self, book: str, member: str, today: date) -> date:
        """Lends a book, and returns the day on which it is due."""
        if book in self._loans:
            raise Refused(f"{book} is on loan")
        if sum(loan.member == member for loan in self._loans.values()) >= MOST_LOANS:
            raise Refused(f"{member} has {MOST_LOANS} books already")
        self._loans[book] = Loan(member, today + LOAN_PERIOD)
        return self._loans[book].due

    def take_back(self, book: str, today: date) -> int:
        """Ends a loan, and returns the fee in cents."""
        days_late = max((today - self._loans.pop(book).due).days, 0)
        return min(days_late * CENTS_PER_DAY, HIGHEST_FEE)
