from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from derive.errors import InputError
from derive.numeric.data import load_data


@pytest.fixture
def table(tmp_path):
    def read(text, label=None):
        path = tmp_path / "data.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_data(path, label)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "0.1,1200,1\n-2.5,0,-1\n",
        "\ufeffa,b,y\r\n0.1, 1200, +1\r\n\r\n,,\r\n-2.5, 0, -1",
        "a\tb\ty\r1/10\t1.2e3\tyes\r−2.5\t0\tno\r",
        "My data, 2nd try;;\n\na;b;y\n0,1;1.200;1\n-2,5;0;0\nSource: me;;\n",
        "sep=;\na;b;y\n0,1;1 200;B\n-2,5;0;A\n",
        'Title\na,b,y\n"0,1",1200,TRUE\n"-2,5",0,FALSE\n',
        'a,b,y,\n0.1,"1,200",2,\na,b,y,\n-2.5,0,1,\n',
        "# a b y\n 0.1  1200 1.0 \n-2.5     0 -1.0\n",
        ",a,b,y\n0,0.1,1200,1\n1,-2.5,0,0\n",
        '"a" "b" "y"\n"1" 0.1 1200 1\n"2" -2.5 0 0\n',
        ",0,1,2\n0,0.1,1200,1\n1,-2.5,0,-1\n",
        "2019,2020,Class\n0.1,1200,1\n-2.5,0,0\n",
        "LABEL,a,b\n1,0.1,1200\n0,-2.5,0\n",
        "a,Target,b\n0.1,1,1200\n-2.5,0,0\n",
        "a,b,Y,Remarks,By\n0.1,1200,1,checked,Al\n-2.5,0,0,,Bo\n",
        "a,b,y,Remarks\n0.1,1200,1,\n-2.5,0,0,\n",
        "Notes,a,b,kind,Comment\n42 m away,0.1,1200,on,fine\n,-2.5,0,off,late\n",
        "label,a,b\n-,cm,kg\n1,0.1,1200\n0,-2.5,0\n",
        "x,y,kind\n0.1,1200,on\n-2.5,0,off\n",
        "label,x,y\n1,0.1,1200\n0,-2.5,0\n",
        "0,1,target\n0.1,1200,1\n-2.5,0,0\n",
        "+1 qid:3 1:0.1 2:1200 # note\n\n-1 1:-2.5\n",
        "1 0:0.1 1:1200\n0 0:-2.5\n",
    ],
)
def test_every_way_of_saving_gives_the_same_samples(table, text):
    read = table(text)
    assert read.features().floats.tolist() == [[0.1, 1200], [-2.5, 0]]
    assert read.features().exact.tolist() == [[Fraction(1, 10), 1200], [Fraction(-5, 2), 0]]
    assert read.classes().signs.floats.tolist() == [1, -1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,y\n\n1,,1\n2,3,0\n4,5,0", r"row 3, column 2 \('b'\): the cell is empty"),
        ("1,,1\n2,3,0\n4,5,0", "row 1, column 2: the cell is empty"),
        ("one,2,1\n2,3,0", "row 1, column 1: 'one' is not"),
        ("NaN,NaN,NaN\n2,3,0", "row 1, column 1: 'NaN' is not"),
        ("1,2,1\n#N/A,3,0", "row 2, column 1: '#N/A' is not"),
        ("1,2,1\n1_0,3,0", "row 2, column 1: '1_0' is not"),
        ("1,2,1\n1e999,3,0", "row 2, column 1: '1e999' is not"),
        ("1,2,1\n2,3,1\n2,3", "row 3, column 3: the label is missing"),
        ("1,2,1\n2,3,1\n2,3,1,4", "row 3, column 4: the row has 4 cells"),
        ("1,yes\n2,yse\n3,no\n4,no\n5,yes", "row 2, column 2: 'yse' is a third class"),
        ("1,5;2;1\n2.5;3;0", "row 2, column 1: '2.5' has a decimal point"),
        ("1,234\t1\n2\t0", "row 1, column 1: '1,234' may have a decimal comma"),
        ("kept,a\nyes,1\nno,2\nno,1", "name it with --label"),
        ("class,target,a\n1,0,2\n0,1,3", "both 'class' and 'target' could head the labels"),
        ("y,a,price\n1,2,$5\n0,3,$6", r"column 3 \('price'\): '\$5' is not"),
        ("y,a,b\n1,2,\n0,3,", r"column 3 \('b'\): the cell is empty"),
        ("y,a,new\n1,2,True\n0,3,False", "column 3 .*'True' is not"),
        ("1 1:2\n-1 1:x", "row 2, column 2: '1:x' is not"),
        ("1 1:2 1:3", "feature 1 is given twice"),
        ("1 99999999999:2", "past the limit"),
        ("a,b\n", "no row of numbers"),
        ("1\n2\n", "one column"),
        ("1,2".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_place(table, text, message):
    with pytest.raises(InputError, match=message):
        read = table(text)
        read.features()
        read.classes()


@pytest.mark.parametrize(
    ("text", "rows", "notice"),
    [
        ("0,1,2\n1,3,10\n3,3,14\n4,4,19", 4, "row 1 is taken as a sample"),
        ("1,2,3\n1,3,10", 2, "row 1 is taken as a sample"),
        ("0,1,2\n1,3,1\n3,3,1\n4,4,-1", 3, "row 1 is taken as the header"),
        ("0,1,2,3\n1,3,10,4\n0,1,2,3", 2, "row 1 is taken as the header"),
        ("x,y,Remarks\n1,1,fine\n2,0,fine", 2, "column 3 is skipped"),
    ],
)
def test_a_doubtful_layout_says_how_it_was_taken(table, text, rows, notice):
    read = table(text)
    assert read.rows == rows and read.notices[0].startswith(notice)


@pytest.mark.parametrize("text", ["1,2,y\n3,4,n\n5,6,n", "0,1,a\n3,4,b\n5,6,b"])
def test_a_class_that_occurs_only_in_the_first_row_is_no_heading(table, text):
    assert (table(text).rows, table(text).notices) == (3, ())


def test_labels_map_both_ways(table):
    classes = table("1,Yes\n2,no\n3,yes").classes()
    assert classes.signs.exact.tolist() == [1, -1, 1]
    assert (classes.describe(), classes.name(-0.3)) == ("no is -1, Yes is +1", "no")
    assert table("1,0\n2,0").classes().describe() == "0 is -1"


@pytest.mark.parametrize("label", ["y", "Y", "1"])
def test_the_label_may_be_any_column(table, label):
    read = table("y;a\n0,5;1\n2;3", label)
    assert read.targets().exact.tolist() == [Fraction(1, 2), 2]
    assert read.features().floats.tolist() == [[1], [3]]


def test_an_unknown_label_lists_the_columns(table):
    with pytest.raises(InputError, match="none of its columns: 'a', 'y'"):
        table("a,y\n1,2", "z")


@pytest.mark.parametrize("text", ["1,2", "x,y\n1,2", "a,b,label\n1,2,1", "1,2,in", "1 1:1 2:2"])
def test_unlabelled_samples_leave_out_only_a_plain_label(table, text):
    assert table(text).unlabelled().floats.tolist() == [[1, 2]]


@pytest.mark.parametrize("text", ["5,0", "5,0,yes", "b,a\n0,5", "1 1:5"])
def test_new_samples_line_up_with_the_training_table(table, text):
    training = table("a,b,y\n1,2,1")
    assert table(text).samples(training).exact.tolist() == [[5, 0]]


def test_new_samples_of_another_width_are_refused(table):
    with pytest.raises(InputError, match="4 columns, but the model takes 2"):
        table("1,2,3,4").samples(2)


@settings(derandomize=True, max_examples=300, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([*'012,,;;\t\n\n\r ."#:-ea/\u2003', "1,234", "1:2", "nan", "sep=", "id"]), max_size=25))
def test_any_text_is_refused_or_gives_floats_that_round_the_fractions(table, fragments):
    with suppress(InputError):
        read = table("".join(fragments))
        numbers = read.unlabelled()
        assert (numbers.exact.astype(float) == numbers.floats).all()
        assert read.classes().signs.shape == (read.rows,)
