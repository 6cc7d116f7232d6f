import datetime
import decimal
import tomllib

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import HEAT, SMALL, fingerprint, solve

import jetpinn

X = np.array([0.0, 0.25, 0.5, 1.0])
U = np.array([1.0, 2.0, np.nan, 4.0])
FRAME = pd.DataFrame({"x": X, "u": U})
FIT = {
    "fields": "u",
    "equations": "u_x = a*u",
    "domain": {"x": [0, 1]},
    "unknowns": {"a": 1},
    **SMALL,
}
TEXT = """
fields = "u"
equations = "u_x = a*u"
domain = { x = [0, 1] }
unknowns = { a = 1 }
network = { width = 6, depth = 2 }
sampling = { interior = 64, boundary = 16 }
train = [{ steps = 20 }]
[[data]]
file = "u.csv"
"""


@pytest.fixture(scope="module")
def from_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit")
    FRAME.to_csv(folder / "u.csv", index=False)
    (folder / "fit.toml").write_text(TEXT)
    return solve(folder / "fit.toml")


CLUTTER = {
    "site": ["a", "b", None, "d"],
    "day": [datetime.date(2020, 1, 1)] * 4,
    "tags": [[1], [], [2, 3], []],
}
TABLES = {
    "dict": {"x": X, "u": U},
    "lists": {"u": [1, 2, None, 4], "x": X.tolist()},
    "grids": {"x": X.reshape(2, 2), "u": np.asfortranarray(U.reshape(2, 2))},
    "a column vector": {"x": X[:, None], "u": U},
    "masked": {"x": X, "u": np.ma.masked_equal([1, 2, -999, 4], -999)},
    "masked rows": {"x": X.reshape(2, 2), "u": [U[:2], np.ma.masked_equal([-999, 4], -999)]},
    "masked rows, nested": {
        "x": X.reshape(1, 2, 2),
        "u": [[U[:2], np.ma.masked_equal([-999, 4], -999)]],
    },
    "series": {"x": FRAME.x, "u": FRAME.u},
    "records": np.rec.fromarrays([X, U, list("abcd")], names="x,u,site"),
    "pandas": FRAME,
    "other letter case": FRAME.rename(columns=str.upper),
    "unused columns": FRAME.assign(**CLUTTER, when=pd.Timestamp("2020-01-01", tz="UTC")),
    "odd headings": FRAME.assign(**{"": 0, "two\nlines": 0}),
    "nullable": FRAME.convert_dtypes(),
    "objects": FRAME.assign(u=[1, decimal.Decimal(2), pd.NA, np.float32(4)]),
    "named index": FRAME.set_index("x"),
    "index and column": FRAME.set_index("x", drop=False),
    "two levels": FRAME.assign(site=list("abcd")).set_index(["site", "x"]),
    "shuffled labels": FRAME.set_axis([3, 1, 2, 0]),
    "one series": FRAME.set_index("x").u,
    "polars": pl.DataFrame({"x": X, "u": [1, 2, None, 4], **CLUTTER}),
}


@pytest.mark.parametrize("table", TABLES)
def test_a_table_gives_the_bits_of_its_csv_file(from_files, table):
    assert fingerprint(solve({**FIT, "data": TABLES[table]})) == fingerprint(from_files)


@pytest.mark.parametrize(
    ("problem", "keywords"),
    [
        ({**FIT, "data": [FRAME]}, {}),
        ({**FIT, "data": {"file": FRAME}}, {}),
        (
            {
                **FIT,
                "data": [{"file": FRAME.rename(columns={"u": 7}), "columns": {"u": "col('7')"}}],
            },
            {},
        ),
        (FIT, {"overrides": {"data": FRAME}}),
        ({**FIT, "data": [FRAME[:1], FRAME[:2]]}, {"overrides": {"data": FRAME}}),
        ({**FIT, "data": FRAME[:1]}, {"overrides": {"data": [FRAME]}}),
        ({**FIT, "data": {"file": FRAME[:1]}}, {"overrides": {"data.0.file": FRAME}}),
        ({**FIT, "data": FRAME}, {"overrides": {"data.0.weight": 1}}),
        (
            {**FIT, "data": FRAME[:1]},
            {"overrides": ["data.0.file='u.csv'"], "files": {"u.csv": FRAME}},
        ),
        (TEXT, {"files": {"u.csv": FRAME}}),
        (TEXT, {"overrides": {"data.0.file": FRAME}}),
        (tomllib.loads(TEXT), {"files": {"u.csv": FRAME}}),
        ({**FIT, "data": FRAME, "domain": {"x": np.arange(2)}, "fields": np.array(["u"])}, {}),
        ({**FIT, "data": FRAME, "unknowns": {"a": np.float32(1)}, "fields": ("u",)}, {}),
    ],
)
def test_every_way_in_gives_the_same_bits(from_files, problem, keywords):
    assert fingerprint(solve(problem, **keywords)) == fingerprint(from_files)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (FRAME.assign(u=["1", "2", "n/a", "4"]), "column 'u' holds the text '1' in row 1"),
        (FRAME.assign(u=[1, 2, "5%", 4]), "column 'u' holds the text '5%' in row 3"),
        (FRAME.assign(x=pd.date_range("2020", periods=4)), "column 'x' holds dates"),
        (pl.DataFrame({"x": [datetime.date(2020, 1, 1)], "u": [1]}), "column 'x' holds dates"),
        (FRAME.assign(u=1j), "column 'u' holds complex"),
        (FRAME.assign(x=U), "3: column 'x' needs a finite number"),
        (FRAME.assign(x=X + 0.5), "4: .*outside"),
        (FRAME[["x", "u", "u"]], "twice|both"),
        (FRAME[["u"]], "the columns x are missing"),
        (FRAME[:0], "no rows"),
        ({"x": X, "u": U[:3]}, r"x \(4,\), u \(3,\)"),
        ({"x": X[:, None], "u": U[None, :]}, "one shape"),
        ({"x": FRAME.x, "u": FRAME.u[::-1]}, "different indexes"),
        ({"x": X, "u": U, "weight": 10}, "'weight' is not an array"),
        (FRAME.to_numpy(), "needs named columns"),
        ([FRAME.to_numpy()], "needs named columns"),
        ({"file": FRAME, "wieght": 1}, "weight"),
        ({"file": FRAME, "weight": None}, "data.weight is None"),
    ],
)
def test_bad_tables_name_the_cause(data, cause):
    with pytest.raises(jetpinn.InputError, match=cause):
        jetpinn.check({**FIT, "data": data})


def test_a_misspelt_file_is_refused():
    with pytest.raises(jetpinn.InputError, match=r"u\.csv"):
        jetpinn.check(TEXT, files={"U.csv": FRAME})


@pytest.mark.parametrize(
    "triangle",
    [[(0, 0), (1, 0), (0, 1)], pd.DataFrame({"y": [0, 0, 1], "x": [0, 1, 0], "tag": list("abc")})],
)
def test_polygons_tables_and_references_from_memory_survive_saving(triangle, tmp_path):
    problem = {
        "fields": "u",
        "equations": "u = k",
        "domain": {"x": [0, 1], "y": [0, 1]},
        "region": triangle,
        "tables": {"k": {"x": [1, 0], "k": [5, 1], "note": ["a", "b"]}},
        "reference": {"x": [0.25], "y": [0.25], "u": [2]},
        **SMALL,
    }
    solution = solve(problem, output=tmp_path / "result")
    error = abs(solution.eval("u", x=0.25, y=0.25) - 2) / 2
    assert solution.summary["errors"] == {"u": pytest.approx(error, rel=1e-12)}
    with pytest.warns(jetpinn.NanWarning, match="1 of 2 points are outside"):
        k = jetpinn.load(tmp_path / "result").eval("k", x=[0.25, 0.75], y=0.5)
    assert np.array_equal(k, [2, np.nan], equal_nan=True)


def test_keywords_win_over_overrides_and_none_keeps_the_problems_own():
    seeded = {**HEAT, "run": {"seed": 5}}
    assert solve(seeded).summary["seed"] == 5
    assert solve(seeded, overrides=["run.seed=6"]).summary["seed"] == 6
    assert solve(seeded, overrides={"run.seed": 6}, seed=np.int64(0)).summary["seed"] == 0


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"seed": -1}, "seed"),
        ({"seed": 2**70}, "seed"),
        ({"seed": 0.5}, "seed"),
        ({"max_seconds": float("nan")}, "max_seconds"),
        ({"precision": "f16"}, "f32"),
        ({"device": "gpu"}, "auto, cpu, cuda"),
        ({"threads": -1}, "threads"),
        ({"threads": 10**6}, "threads"),
        ({"threads": 1.5}, "threads"),
        ({"overrides": {"network.widht": 5}}, "width"),
        ({"resume": True}, "output"),
        ({"output": "unused", "resume": True, "overwrite": True}, "choose one"),
        ({"start_from": "missing"}, "missing"),
    ],
)
def test_bad_keywords_name_the_cause(keywords, cause):
    with pytest.raises(jetpinn.InputError, match=cause):
        solve(HEAT, **keywords)


def test_a_file_name_need_not_be_utf8():
    with pytest.raises(jetpinn.InputError, match=r"caf\\xe9\.toml"):
        jetpinn.check("caf\udce9.toml")
