"""A query over files gives what it gives over the same rows in memory, and its functions run natively."""

import csv
import json
import random
import sqlite3

import pytest
from morel_outputs import canonical
from plain import each_tier, saved_text

import mapfold
from mapfold.morel import Interpreter

_random = random.Random(8)
SALES = [
    {
        "id": number,
        "item": _random.choice(["fig", "kiwi", "lime", "plum"]),
        "price": _random.randrange(1, 400) / 8,
        "shop": _random.randrange(5),
    }
    for number in range(40)
]
SHOPS = [{"shop": shop, "town": town} for shop, town in [(3, "Ayr"), (1, "Ely"), (7, "Rye"), (1, "Wem")]]
LINES = ["to be or\tnot to be", "", " caf\xe9\xa0noir  to\x1cgo ", "1,2,,x"]

SPLIT = """
fun split text =
  let
    fun scan [] word words = word :: words
      | scan (#" " :: rest) word words = scan rest "" (word :: words)
      | scan (c :: rest) word words = scan rest (word ^ str c) words
  in rev (scan (explode text) "" []) end;
"""
HELPERS = """
Sys.set ("printLength", ~1); Sys.set ("printDepth", ~1);
datatype size = SMALL | LARGE of int;
datatype chain = END | LINK of int * chain;
fun sized n = if n < 20 then SMALL else LARGE (n mod 3);
fun digits (n, total) = if n <= 0 then total else digits (n div 10, total + n mod 10);
fun ratio n = case n mod 5 of 0 => 0.0 / 0.0 | 1 => 0.0 | 2 => ~0.0 | 3 => 1.0 / 0.0 | _ => ~2.5;
fun tally rows = from r in rows group r compute {n = count over ()};
fun isOpen shop = exists s in shops where s.shop = shop;
"""

NATIVE = [
    "from l in lines, w in String.tokens Char.isSpace l group w compute count",
    "from s in sales where s.price > 10.0 yield {s.id, x = s.price * 1.1, n = digits (s.id * 77777777, 0)}",
    "from s in sales group s.item compute {n = count over (), total = sum over s.price, top = max over s.id}",
    "from s in sales, t in shops where s.shop = t.shop yield {s.id, t.town}",
    "from s in sales order (s.item, DESC s.price) yield s.id",
    "from l in lines, w in split l group w compute count",
    'from l in lines, f in String.fields (fn c => c = #",") l yield getOpt (Int.fromString f, ~1)',
    "from s in sales left join t in shops on s.shop = t.shop yield {s.id, town = t?.town}",
    "from s in sales yield case sized s.id of SMALL => 0 | LARGE n => n + 1",
    "from s in sales where s.shop elem (from t in shops yield t.shop) yield s.id",
    "from l in lines yield concat (map (String.map Char.toUpper) (String.tokens Char.isPunct l))",
    "from s in sales group {s.shop, s.item} compute {ids = foldl (op +) 0 over s.id}",
    "from s in sales group {r = s.price - 20.0} compute {n = count over (), top = max over s.price}"
    " order r yield (n, top < 1.0, max [n, 3], r elem [0.0, 0.0 / 0.0])",
    "from s in sales yield s.shop except (from t in shops yield t.shop), [0]",
]
OTHERS = [
    "from s in sales compute sum over s.id",
    "from s in sales where s.id < 0 compute {n = count over (), t = sum over s.price}",
    "from s in sales where s.id < 0 compute min over s.id",
    "from s in sales compute {low = min over s.item, high = max over s.price, n = count over ()}",
    "from s in sales yield s.item distinct",
    "from s in sales yield () distinct",
    "from s in sales order DESC s.id yield s.item distinct",
    "from s in sales order s.price group s.item compute {first = List.hd over s.id, n = count over ()}",
    "from s in sales order s.price group {k = ordinal mod 3} compute sum over ordinal + s.id",
    "from s in sales order s.price where ordinal mod 7 = 0 yield {ordinal, s.id}",
    "from s in sales order DESC s.price skip 3 take 4",
    "from s in sales order s.id take 0",
    "from s in sales order (DESC (sized s.id), [s.shop], s.id) yield s.id",
    "from s in sales yield {k = DESC s.item, s.id} order current",
    "from s in sales group {k = explode s.item, c = LINK (s.shop mod 2, END)} compute {n = count over ()}",
    "from s in sales group s.shop compute {n = (fn ids => shop + length ids) over s.id}",
    "from s in sales where s.id < 4 group s.shop compute elements",
    "from s in sales right join t in shops on s.shop = t.shop yield {id = s?.id, t.town}",
    "from s in sales full join t in shops on s.shop = t.shop yield {id = s?.id, town = t?.town}",
    "from s in sales order s.price right join t in Bag.toList shops on t.shop = s.shop yield (s?.id, t.town)",
    "from s in sales left join t in shops on s.shop = t.shop andalso s.id < 9 yield (s.id, t?.town)",
    "from s in sales full join t in shops on s.shop > t.shop + 2 yield (s?.id, t?.town)",
    "from s in sales, t in shops where s.id < t.shop yield (s.id, t.town)",
    'from s in sales join (name, n) in [("fig", 1), ("lime", 2)] on name = s.item yield s.id * n',
    "from n in [1, 3], t in shops where t.shop = n",
    "from n in [1, 3] union (from t in shops yield t.shop)",
    "from s in sales yield s.shop union distinct [9], (from t in shops yield t.shop)",
    "from s in sales yield s.shop except distinct (from t in shops yield t.shop)",
    "from s in sales yield s.shop intersect (from t in shops yield t.shop)",
    "from s in sales order s.price yield s.shop except [1, 1, 2]",
    "from s in sales yield s.item through t in tally where t.n > 8",
    "from s in sales order s.price yield s.item through t in tally",
    "from s in sales yield s.id through n in Bag.filter (fn n => n < 3) yield n + 1",
    "from s in sales where isOpen s.shop yield s.id",
    "from s in sales yieldAll [s.id, s.shop] where current < 2",
    "from {id = 3, item, ...} in sales",
    "from s in sales yield s.id into sum",
    "(exists s in sales where s.id = 39, forall s in sales require s.id < 39)",
    "(count sales, Bag.hd lines, Bag.null shops, Bag.fold (fn (s, n) => n + s.id) 0 sales)",
    "from s in sales yield 100 div s.shop",
    "from s in sales yield {r = SOME (ratio s.id), s.id} order DESC current",
    "from s in sales group {r = ratio s.shop} compute {n = count over (), top = max over ratio s.id}",
    "from s in sales yield [ratio s.id] distinct order current",
    "from s in sales compute {low = min over (ratio s.id, s.id), high = max over ratio s.id}",
    "from s in sales, t in shops where ratio s.id = ratio t.shop yield (s.id, t.town)",
    "from s in sales, t in shops where (ratio s.id, 1) = (ratio (t.shop - 1), 1) yield (s.id, t.town)",
    "from s in sales yield ratio s.id except distinct [0.0]",
    "from s in sales yield {r = ratio s.id, u = ()} intersect [{r = 0.0 / 0.0, u = ()}, {r = ~0.0, u = ()}]",
]


def literal(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name} = {literal(field)}" for name, field in value.items()) + "}"
    return '"' + value.replace("\t", "\\t") + '"' if isinstance(value, str) else repr(value)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("morel")
    with open(folder / "sales.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, SALES[0])
        writer.writeheader()
        writer.writerows(SALES)
    (folder / "shops.jsonl").write_text("".join(json.dumps(shop) + "\n" for shop in SHOPS))
    (folder / "lines.txt").write_text("\n".join(LINES), encoding="utf-8")
    return folder


def session(**collections):
    morel = Interpreter()
    printed = morel.run(
        "".join(f"val {name} = {code};" for name, code in collections.items()) + HELPERS + SPLIT
    )
    assert "Error" not in printed
    return morel


@pytest.fixture(scope="module")
def in_memory():
    rows = {"sales": SALES, "shops": SHOPS, "lines": LINES}
    return session(**{name: f"bag [{', '.join(map(literal, each))}]" for name, each in rows.items()})


@pytest.fixture(scope="module")
def in_files(folder):
    return session(
        sales=f'Mapfold.csv "{folder}/sales.csv"',
        shops=f'Mapfold.jsonl "{folder}/shops.jsonl"',
        lines=f'Mapfold.lines "{folder}/*.txt"',
    )


def check_same(query, in_files, in_memory):
    expected = in_memory.run(query)
    assert "Error" not in expected
    printed = in_files.run(query)
    assert canonical(printed.partition("\n  raised at")[0]) == canonical(expected), printed


@pytest.mark.parametrize("query", NATIVE + OTHERS)
def test_files_give_what_lists_give(query, in_files, in_memory):
    with mapfold.settings(native=False):
        check_same(query, in_files, in_memory)


@pytest.mark.parametrize(
    "query", [NATIVE[0], *[pytest.param(q, marks=pytest.mark.thorough) for q in NATIVE[1:]]]
)
def test_queries_run_natively(query, in_files, in_memory, tmp_path):
    with mapfold.settings(native=True):
        assert in_files.run(f'Mapfold.saveJsonl "{tmp_path}/native" ({query})') == "val it = () : unit"
    in_memory.run(f'Mapfold.saveJsonl "{tmp_path}/plain" ({query})')
    report = in_files.reports[-1]
    assert report.native_records == report.records > 0, report.summary()
    assert "CPython" not in report.summary()
    native, plain = (saved_text(tmp_path / name).splitlines() for name in ("native", "plain"))
    assert native == plain if " order " in query else sorted(native) == sorted(plain)


def test_word_count_is_combined_before_the_shuffle(in_files):
    in_files.run('Sys.set ("stringDepth", ~1)')
    with mapfold.settings(native=False):
        assert "combined early" in in_files.run(f"Mapfold.explain ({NATIVE[0]})")


@pytest.mark.parametrize("start", ["fork", pytest.param("spawn", marks=pytest.mark.thorough)])
def test_workers_run_deep_recursion_and_report_exceptions(start, folder, monkeypatch):
    import threading

    morel = session(shops="bag [{shop = 1}]", lines=f'Mapfold.lines "{folder}/lines.txt"')
    morel.run("fun depth 0 = 0 | depth n = 1 + depth (n - 1);")
    finished = threading.Event()
    if start == "spawn":  # which another thread forces
        threading.Thread(target=finished.wait).start()
    try:
        with mapfold.settings(native=False, workers=2, attempts=2):
            query = "from l in lines, w in split l compute sum over depth (5000 * size w)"
            assert morel.run(query) == f"val it = {5000 * len(''.join(LINES).replace(' ', ''))} : int"
            printed = morel.run("from l in lines yield String.sub (l, 0)")
    finally:
        finished.set()
    assert printed.startswith("uncaught exception Subscript")
    assert "lines.txt" in printed


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_files_in_another_encoding(encoding, tmp_path):
    (tmp_path / "t.csv").write_text("name\nZo\xeb\n", encoding=encoding, newline="\r\n")
    script = f"""Sys.set ("directory", "{tmp_path}");
        (Mapfold.lines "{tmp_path}/t.csv", Mapfold.csv "{tmp_path}/t.csv", file.t)"""
    assert "--encoding" in Interpreter().run(script)
    values = r'(["name","Zo\235"],[{name="Zo\235"}],[{name="Zo\235"}])'
    assert values in Interpreter(encoding=encoding).run(script)


def run_on(tmp_path, name, content, statement):
    (tmp_path / name).write_bytes(content)
    return " ".join(Interpreter().run(statement.replace("PATH", f'"{tmp_path / name}"')).split())


def test_a_csv_files_first_rows_give_its_type(tmp_path):
    content = b"\xef\xbb\xbfzip,n,x,ok,big,first name\r\n007,1,1.5,true,9999999999,Al\r\n100,,2,FALSE,1,"
    assert run_on(tmp_path, "a.csv", content, "Mapfold.csv PATH") == (
        'val it = [{big="9999999999",`first name`="Al",n=SOME 1,ok=true,x=1.5,zip="007"},'
        ' {big="1",`first name`="",n=NONE,ok=false,x=2,zip="100"}]'
        " : {big:string, `first name`:string, n:int option, ok:bool, x:real, zip:string} bag"
    )


def test_json_gives_nested_records_lists_and_options(tmp_path):
    content = b'{"a": {"b": [1, 2.5]}, "c": null}\n{"a": {"b": []}, "c": "x", "d": true}\n'
    assert run_on(tmp_path, "a.jsonl", content, "Mapfold.jsonl PATH") == (
        'val it = [{a={b=[1,2.5]},c=NONE,d=NONE},{a={b=[]},c=SOME "x",d=SOME true}]'
        " : {a:{b:real list}, c:string option, d:bool option} bag"
    )


def test_an_annotation_chooses_columns_and_types(tmp_path):
    statement = "fun read path : {a: real} bag = Mapfold.csv path; read PATH"
    assert run_on(tmp_path, "a.csv", b"a,b\n1,x\n", statement).endswith("val it = [{a=1}] : {a:real} bag")


@pytest.mark.parametrize(
    ("content", "statement", "message"),
    [
        (b"a\n1\nx\n", "Mapfold.csv PATH : {a: int} bag", "the field 'a' has 'x', which is not of type int"),
        (b"a\n3000000000\n", "Mapfold.csv PATH : {a: int} bag", "not of type int"),
        (b"a\n1\n", "Mapfold.csv PATH : {b: int} bag", "no column 'b'"),
        (b"a\n1\n", "Mapfold.csv PATH : int bag", "the rows of a table are records"),
        (b"a\n", "Mapfold.csv PATH", "no rows to take a type from"),
        (b"a\n", "fn path => Mapfold.csv path", "needs a constant path"),
        (b"\xff\n", "Mapfold.lines PATH", "a.csv"),
        (b"", 'Mapfold.lines (PATH ^ "x")', "a.csvx"),
        (b"", 'Mapfold.csv (PATH ^ "x")', "a.csvx"),
        (b"", "Mapfold.save PATH [1]", "exists"),
        (b"", 'Mapfold.save (PATH ^ "x") [not]', "cannot hold values of type bool -> bool"),
    ],
)
def test_bad_input_gets_one_message(content, statement, message, tmp_path):
    printed = run_on(tmp_path, "a.csv", content, f"{statement}; 1;")
    assert printed.startswith("stdIn:1.") and message in printed, printed
    assert printed.endswith("val it = 1 : int")


def test_a_sqlite_table_is_a_bag_of_records(tmp_path):
    database = sqlite3.connect(tmp_path / "a.db")
    database.executescript("CREATE TABLE t (n, s); INSERT INTO t VALUES (1, 'a'), (2, NULL);")
    database.close()
    printed = Interpreter().run(f'from r in Mapfold.sqlite ("{tmp_path}/a.db", "t") order DESC r.n yield r.s')
    assert printed == 'val it = [NONE,SOME "a"] : string option list'


@pytest.mark.parametrize("format", ["Csv", "Jsonl", pytest.param("Parquet", marks=pytest.mark.thorough)])
def test_what_is_saved_reads_back(format, tmp_path):
    morel = Interpreter()
    rows = morel.run('bag [{n = SOME 1, s = "a,\\"b", x = 0.1}, {n = NONE, s = "c", x = 2.5}]')
    morel.run(f'Mapfold.save{format} "{tmp_path}/out" it')
    assert morel.run(f'Mapfold.{format.lower()} "{tmp_path}/out"') == rows


@each_tier
def test_text_is_saved_with_tabs_between_fields(native, tmp_path):
    with mapfold.settings(native=native):
        Interpreter().run(f'Mapfold.save "{tmp_path}/out" [{{word = "a", n = ~1, x = 0.1, kind = LESS}}]')
    assert saved_text(tmp_path / "out") == "LESS\t-1\ta\t0.1\n"


def test_file_is_a_record_of_tables(tmp_path):
    (tmp_path / "zoo").mkdir()
    (tmp_path / "zoo" / "pets.csv").write_text("name:string,age:int,kilos:decimal\nRex,7,9.5\nTom,3,4\n")
    morel = Interpreter()
    morel.run(f'Sys.set ("directory", "{tmp_path}"); val zoo = Sys.file.zoo;')
    query = "from a in file.zoo.pets, b in zoo.pets where a.age < b.age yield (a.name, b.kilos)"
    assert morel.run(query) == 'val it = [("Tom",9.5)] : (string * real) list'
    assert "no folder or CSV file is named" in morel.run("file.farm")


@pytest.mark.thorough
@pytest.mark.parametrize(
    "query",
    [
        "let fun grow 0 = END | grow n = LINK (n, grow (n - 1)) fun total END = 0"
        " | total (LINK (n, rest)) = n + total rest in from s in sales yield total (grow s.id) end",
        "let fun even 0 = true | even n = odd (n - 1) and odd 0 = false | odd n = even (n - 1)"
        " in from s in sales yield even s.id end",
        "let fun go 0 k = k 0 | go n k = go (n - 1) (fn x => k (x + n))"
        " in from s in sales yield go s.id Fn.id end",
    ],
)
def test_what_may_not_compile_still_runs(query, in_files, in_memory):
    with mapfold.settings(native=True):
        check_same(query, in_files, in_memory)
