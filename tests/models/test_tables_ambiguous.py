import pytest

from ermcheck.models.errors import InputError
from ermcheck.models.tables import read_table


def read(tmp_path, text):
    (tmp_path / "table.csv").write_text(text)
    return read_table(tmp_path / "table.csv")


@pytest.mark.parametrize("text", ["a;y\n1.234;1\n2.517;2\n", "a,y\n950,0.25\n1.000,0.5\n3.000,0.125\n"])
def test_a_point_that_may_group_thousands_is_refused(tmp_path, text):
    with pytest.raises(InputError, match="decimals or thousands"):
        read(tmp_path, text)


@pytest.mark.parametrize("text", ["a;y\n1.234;0.5\n2.500;2.5\n", "a,y\n1.234,1\n2.500,2\n"])
def test_three_decimals_read_as_decimals(tmp_path, text):
    assert read(tmp_path, text).x[:, 0].tolist() == [1.234, 2.5]


@pytest.mark.parametrize("header", ["2019,2020,2021", "400,450,y", "0,1,2"])
def test_a_header_of_numbers_is_no_row_and_is_noted(tmp_path, header):
    table = read(tmp_path, f"{header}\n1.5,2.5,3.5\n2.5,1.5,4.5\n0.5,0.25,0.5\n")
    assert len(table.x) == 3
    assert any("taken for the header" in note for note in table.notes)


def test_the_index_that_pandas_saved_twice_is_no_feature(tmp_path):
    assert read(tmp_path, "Unnamed: 0,a,y\n0,2,3\n1,5,7\n2,1,1\n").features == ("a",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,y\n1,2,\n2,5,\n3,4,\n", "'y'"),
        ('a,b,y\n"0.1,-0.3,1\n0.6,0.1,0\n0.2,0.4,1\n0.7,0.5,0\n0.3,0.9,1\n', "line 1 looks like the header"),
    ],
)
def test_a_header_above_broken_rows_is_not_passed_over_as_a_title(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_the_query_of_a_ranking_file_is_no_feature(tmp_path):
    assert read(tmp_path, "1 qid:7 1:0.5 2:2\n0 qid:8 1:1.5 2:3\n").x.tolist() == [[0.5, 2], [1.5, 3]]
