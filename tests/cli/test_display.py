import polars as pl

from puckvalue.cli.display import print_table


def test_print_table_special_text_is_escaped_and_untruncated(capsys):
    names = ["[bold]Al[/bold]", "Bo\x1b[31m", "C" * 200]
    print_table(pl.DataFrame({"name": names, "net": [-0.00001, None, 1.5]}))
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:]]
    assert rows == [[names[0], "0.000"], ["Bo\\u001b[31m", "-"], [names[2], "1.500"]]


def test_print_table_numeric_text_stays_left_aligned_text(capsys):
    print_table(pl.DataFrame({"code": ["007", "1e3", "2.50"], "goals": [1, 20, None]}))
    assert capsys.readouterr().out.splitlines() == [
        "code  goals",
        "----  -----",
        "007       1",
        "1e3      20",
        "2.50      -",
    ]


def test_print_table_empty_table_keeps_headers(capsys):
    print_table(pl.DataFrame(schema={"name": pl.String, "net": pl.Float64}))
    assert capsys.readouterr().out.splitlines() == ["name  net", "----  ---", "(no rows)"]


def test_print_table_csv_formulas_are_escaped(capsys):
    table = pl.DataFrame({"=a": ["@x", " =1", "-1+2", "-3", "a-b"], "b": [-1] * 5})
    print_table(table, "csv")
    lines = capsys.readouterr().out.splitlines()
    assert lines == ["'=a,b", "'@x,-1", "' =1,-1", "'-1+2,-1", "-3,-1", "a-b,-1"]
