"""Where a careless Pig goes wrong, one rule a test, with the answer written out."""

import os
from pathlib import Path

import pytest
from plain import ROOT, saved_text

import mapfold


@pytest.fixture
def on(run):
    """Runs a script with this text in the file `data`."""

    def on(text, script, *flags):
        Path("data").write_text(text, encoding="utf-8")
        return run(script, *flags)

    return on


def test_the_printed_word_count_runs(run):
    listing = ROOT.parent / "shared" / "seeds" / "listings" / "wordcount.pig"
    if not listing.exists():
        pytest.skip(f"{listing} is absent")
    Path("mary").write_text("one lamb\n\nlamb, lamb\tignored\n")
    assert sorted(run(listing.read_text())) == ["(,0)", "(lamb,3)", "(one,1)"]


def test_keywords_ignore_case_and_names_do_not(on):
    assert on("1\t2\n", "input = lOaD 'data' As (x, X); order = FOREACH input GENERATE X, x; dump order") == [
        "(2,1)"
    ]
    for script, message in [
        ("a = load 'data'; dump A", "undefined alias: A"),
        ("a = load 'data' as (x); b = filter a by X == 1;", "no field is named X"),
        (
            "a = load 'data'; b = foreach a generate upper($0);",
            r"unknown function: upper \(did you mean UPPER",
        ),
    ]:
        with pytest.raises(mapfold.MapfoldError, match=message):
            on("", script)


def test_pigstorage_has_no_quoting_and_empty_fields_are_null(on):
    script = """a = load 'data' as (x, y, z);
        b = foreach a generate x, (y is null ? 1 : 0), (z is null ? 1 : 0); dump b"""
    assert on('"a\tb"\tc\td\n1\t\n', script) == ['("a,0,0)', "(1,1,1)"]


def test_tokenize(on):
    script = """a = load 'data' using TextLoader as (s);
        b = foreach a generate TOKENIZE(s), TOKENIZE(s, '.^]'), TOKENIZE(null); dump b"""
    assert on('a "b",(c)*d\te.f]g\n', script) == ['({(a),(b),(c),(d\te.f]g)},{(a "b",(c)*d\te),(f),(g)},)']


def test_flatten_drops_empty_bags_keeps_null_ones_and_multiplies(on):
    script = """a = load 'data' as (k, b:{(x, y)}, c:{(z)});
        b = foreach a generate k, flatten(b), flatten(c); dump b"""
    text = "1\t{}\t{(p)}\n2\t\t{(p)}\n3\t{(a,b),(c,d)}\t{(p),(q)}\n"
    assert on(text, script) == ["(2,,,p)", "(3,a,b,p)", "(3,a,b,q)", "(3,c,d,p)", "(3,c,d,q)"]


def test_count_skips_tuples_whose_first_field_is_null(on):
    script = "a = load 'data' as (x, y); b = foreach (group a all) generate COUNT(a), COUNT_STAR(a); dump b"
    assert on("\t1\n1\t\n1\t1\n", script) == ["(2,3)"]


def test_aggregates_ignore_nulls_and_widen(on):
    script = """a = load 'data' as (x:int, y);
        b = foreach (group a all) generate SUM(a.x), SUM(a.y), MIN(a.y), MAX(a.y); describe b; dump b"""
    assert on("2147483647\t9\n\t\n1\t10\n", script) == [
        "b: {long,double,double,double}",
        "(2147483648,19.0,9.0,10.0)",
    ]


def test_untyped_fields_are_cast_by_context_and_sort_as_bytes(on):
    script = "a = load 'data'; b = order a by $0; c = foreach b generate $0 + 1, $0 + $1; dump c"
    assert on("9\t1\n10\t1\n", script) == ["(11,11.0)", "(10,10.0)"]


def test_a_failed_cast_gives_null_and_a_warning(on, caplog):
    assert on("3.7\nx\n\ny\n", "a = load 'data'; b = foreach a generate (int)$0; dump b") == [
        "(3)",
        "()",
        "()",
        "()",
    ]
    assert "FIELD_DISCARDED_TYPE_CONVERSION_FAILED: 2 time(s)" in caplog.text


def test_arithmetic_is_javas(on):
    script = """a = load 'data' as (x:int, big:int);
        b = foreach a generate big + 1, x / 2, x % 2, x / 0, x / 0.0; dump b"""
    assert on("-7\t2147483647\n", script) == ["(-2147483648,-3,-1,,)"]


def test_null_logic(on):
    load = "a = load 'data' as (x:int, s:chararray);"
    assert on("\t\n1\tq\n", load + "b = filter a by not x == 2; dump b") == ["(1,q)"]
    assert on("\t\n", load + "b = foreach a generate (x > 0 ? 1 : 2), CONCAT('a', s); dump b") == ["(,)"]


def test_null_keys(on):
    text, load = "\t1\n\t2\nk\t1\n", "a = load 'data' as (k, n:int); b = load 'data' as (k, n:int);"
    assert sorted(on(text, load + "c = group a by k; dump c")) == ["(,{(,1),(,2)})", "(k,{(k,1)})"]
    script = "c = foreach (cogroup a by k, b by k) generate group, SIZE(a), SIZE(b); dump c"
    assert sorted(on(text, load + script)) == ["(,0,2)", "(,2,0)", "(k,1,1)"]
    assert on(text, load + "c = join a by (k, n), b by (k, n); dump c") == ["(k,1,k,1)"]
    assert on(text, load + "c = order a by k desc, n; dump c") == ["(k,1)", "(,1)", "(,2)"]


def test_schemas_of_groups_joins_and_unions(on):
    load = "a = load 'data' as (x:int, y:int); b = load 'data' as (y:int, z:int);"
    assert on(
        "",
        load
        + "g = group a by (x, y); j = foreach (join a by x, b by z) generate x, a::y; describe g; describe j",
    ) == [
        "g: {group: (x: int,y: int),a: {(x: int,y: int)}}",
        "j: {a::x: int,a::y: int}",
    ]
    assert on("1\t2\n", load + "u = union a, b; dump u; u = union onschema a, b; dump u") == [
        *["(1,2)", "(1,2)"],
        *["(1,2,)", "(,1,2)"],
    ]


def test_a_block_applies_to_each_row(on):
    script = """a = load 'data' as (k, n:int);
        b = foreach (group a by k) {
            big = filter a by n > 1;
            ns = big.n; once = distinct ns; down = order once by n desc; two = limit down 2;
            pairs = cross two, ns; doubled = foreach two generate n * 2; size = COUNT(pairs);
            generate group, doubled, size;
        }
        dump b"""
    assert on("a\t1\na\t2\na\t4\na\t4\na\t3\nb\t1\n", script) == ["(a,{(8),(6)},8)", "(b,{},0)"]


def test_strings(on):
    script = r"""a = load 'data' as (s:chararray);
        b = foreach a generate SUBSTRING(s, 0, 3), STRSPLIT(s, '[.]'), (s matches 'a' ? 1 : 0),
            REGEX_EXTRACT(s, '(\\d)', 1), REGEX_EXTRACT(s, '(z)', 1);
        dump b"""
    assert on("a..7..\n", script) == ["(a..,(a,,7),0,7,)"]


def test_dump_and_store(on):
    script = "a = load 'data' as (s, n:int, e, b:{(x)}, m:[], d:double); dump a; store a into 'out';"
    assert on("a\t1\t\t{(x),(y)}\t[k#v]\t10000000000\n", script) == ["(a,1,,{(x),(y)},[k#v],1.0E10)"]
    assert saved_text("out") == "a\t1\t\t{(x),(y)}\t[k#v]\t1.0E10\n"
    with pytest.raises(mapfold.MapfoldError, match="out already exists"):
        on("b\n", script)
    assert saved_text("out").startswith("a\t")
    assert "_SUCCESS" in os.listdir("out")


def test_parameters_and_their_priority(on):
    Path("values").write_text("# defaults\na = file\nb = file\nc = 'from file'\n")
    script = (
        "".join(f"%default {name} default\n" for name in "abcd")
        + """%declare a declared
        r = load 'data'; s = foreach r generate $0, '$a', '$b', '${c}s', '$d'; dump s"""
    )
    flags = "-param", "a=flag", "-p", "b=flag", "-param_file", "values"
    assert on("x\n", script, *flags) == ["(x,declared,flag,from files,default)"]
    with pytest.raises(mapfold.MapfoldError, match="line 1, column 11: undefined parameter: other"):
        on("", "r = load '$other';")


@pytest.mark.parametrize(
    ("engine", "heading", "half"),
    [("jython", "", 1), ("streaming_python", "from pig_util import outputSchema", 1.5)],
)
def test_python_udfs(on, engine, heading, half):
    Path("f.py").write_text(
        f"""{heading}
@outputSchema("items:{{(item:chararray)}}")
def items(bag):
    return [repr(type(bag) is list and type(bag[0]) is tuple), str(len(bag) / 2)]
def undeclared(n):
    return n
"""
    )
    script = f"""register 'f.py' using {engine} as ns; a = load 'data';
        b = foreach (group a all) generate ns.items(a), ns.undeclared(1); describe b; dump b"""
    assert on("x\ny\nz\n", script) == [
        "b: {items: {(item: chararray)},bytearray}",
        f"({{(True),({half})}},1)",
    ]
