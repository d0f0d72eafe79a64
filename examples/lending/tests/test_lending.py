from datetime import date, timedelta

import pytest
from lending import Library, Refused

TODAY = date(2030, 3, 1)


@pytest.fixture
def library() -> Library:
    return Library()


def test_fr_1_a_loan_lasts_three_weeks(library: Library) -> None:
    assert library.lend("Emma", "m1", TODAY) == date(2030, 3, 22)


class TestOneLoanAtATime:
    """FR-2"""

    def test_a_lent_book_is_refused(self, library: Library) -> None:
        library.lend("Emma", "m1", TODAY)
        with pytest.raises(Refused, match="Emma is on loan"):
            library.lend("Emma", "m2", TODAY)

    def test_a_returned_book_is_lent_again(self, library: Library) -> None:
        library.lend("Emma", "m1", TODAY)
        library.take_back("Emma", TODAY)
        assert library.lend("Emma", "m2", TODAY) > TODAY


# Validates: FR-3
def test_a_fourth_book_is_refused(library: Library) -> None:
    for book in ["Emma", "Ivanhoe", "Kim"]:
        library.lend(book, "m1", TODAY)
    with pytest.raises(Refused, match="3 books already"):
        library.lend("Walden", "m1", TODAY)
    assert library.lend("Walden", "m2", TODAY) > TODAY


class TestFees:
    """FR-4"""

    def fee(self, library: Library, days_late: int) -> int:
        due = library.lend("Emma", "m1", TODAY)
        return library.take_back("Emma", due + timedelta(days=days_late))

    @pytest.mark.parametrize("days_late", [-5, 0])
    def test_none_on_time(self, library: Library, days_late: int) -> None:
        """AC #1"""
        assert self.fee(library, days_late) == 0

    def test_each_day_counts(self, library: Library) -> None:
        """AC #2"""
        assert self.fee(library, 3) == 60

    def test_there_is_a_limit(self, library: Library) -> None:
        """AC #3"""
        assert self.fee(library, 100) == 500
