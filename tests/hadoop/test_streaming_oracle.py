"""Part files against those of real Hadoop. Every reducer here is blind to the order of a key's values."""

import gzip
import random
import shlex

import pytest
from real_hadoop import files_of, needs_hadoop, run_on_hadoop

from mapfold.cli.main import main

pytestmark = [pytest.mark.oracle, needs_hadoop]

LIB = "org.apache.hadoop.mapred.lib"
PARTITIONER = f"-partitioner {LIB}.KeyFieldBasedPartitioner"
COMPARATOR = f"-D mapreduce.job.output.key.comparator.class={LIB}.KeyFieldBasedComparator"
ORDER = "mapreduce.partition.keycomparator.options"
SHARE = "mapreduce.partition.keypartitioner.options"
DOTTED = (
    "-D stream.map.output.field.separator=. -D stream.num.map.output.key.fields=4 "
    "-D map.output.key.field.separator=."
)
WORDS = "-input text -mapper ./words.awk"

OPTION_SETS = {
    "word_count": f"{WORDS} -reducer ./sum.awk",
    "combiner": f"{WORDS} -combiner ./sum.awk -reducer ./sum.awk -numReduceTasks 3",
    "empty_parts": "-input keyless.txt -mapper 'head -n 2' -reducer 'wc -l' -numReduceTasks 5",
    "trailing_tabs": "-input keyless.txt -mapper cat -reducer 'uniq -c' -numReduceTasks 2",
    "map_only": "-D mapred.reduce.tasks=0 -input text,keyless.txt -mapper 'tr a-z A-Z'",
    "map_only_splits": "-D fs.local.block.size=1000 -input text/a.txt -mapper 'wc -l' -reducer NONE",
    "identity": "-input text/a.txt -numReduceTasks 3",
    "identity_reducer": "-input odd.bin -mapper cat -numReduceTasks 2",
    "field_partitioner": f"{DOTTED} -D {SHARE}=-k1,2 -input dotted.txt -mapper cat -reducer cat "
    f"-numReduceTasks 7 {PARTITIONER}",
    "byte_partitioner": f"{DOTTED} -D '{SHARE}=-k2.2,3.1 -k9' -input dotted.txt -mapper cat "
    f"-numReduceTasks 3 {PARTITIONER}",
    "older_partitioner": f"{DOTTED} -D num.key.fields.for.partition=1 -input dotted.txt -mapper cat "
    f"-numReduceTasks 3 {PARTITIONER}",
    "whole_key_partitioner": f"{WORDS} -reducer ./sum.awk -numReduceTasks 4 {PARTITIONER}",
    "numeric_fields": f"{DOTTED} {COMPARATOR} -D '{ORDER}=-k2,2nr -k1,1n -k3r' -input dotted.txt "
    "-mapper cat -reducer cat",
    "numbers": f"{COMPARATOR} -D {ORDER}=-n -input numbers.txt -mapper cat -reducer cat",
    "numbers_reversed": f"{COMPARATOR} -D mapred.text.key.comparator.options=-nr -input numbers.txt "
    "-mapper cat -numReduceTasks 2",
    "reversed": f"{COMPARATOR} -D {ORDER}=-r {WORDS} -combiner ./sum.awk -reducer ./sum.awk",
    "separators": "-D stream.map.output.field.separator=:: -D stream.reduce.input.field.separator=, "
    "-D stream.reduce.output.field.separator=. -D stream.num.reduce.output.key.fields=2 "
    "-D mapreduce.output.textoutputformat.separator==> -input dotted.txt -mapper 'sed s/$/::x/' -reducer cat",
    "aggregate": "-input typed.txt -mapper cat -reducer aggregate -numReduceTasks 2",
    "key_value_input": "-input numbers.txt,keyless.txt -inputformat KeyValueTextInputFormat "
    "-mapper 'od -c' -reducer NONE",
    "lines_per_map": f"-D mapreduce.input.lineinputformat.linespermap=40 -input numbers.txt "
    f"-inputformat {LIB}.NLineInputFormat "
    "-mapper cat -reducer NONE",
    "environment": "-D my.setting=7 -D fs.local.block.size=2000 -files sum.awk#alias "
    "-input 'text/{a,b}*' -cmdenv GIVEN=yes "
    "-mapper ./facts.sh -numReduceTasks 0",
    "lazy": "-input keyless.txt -mapper 'head -n 2' -numReduceTasks 6 -lazyOutput",
}


def write_inputs(folder):
    chance = random.Random(6)
    words = ["the", "a", "Zebra", "café", "日本語", "😀", "x" * 70, "it's", "end."]
    lines = [" ".join(chance.choices(words, k=chance.randrange(6))) for _ in range(160)]
    (folder / "text").mkdir()
    (folder / "text/a.txt").write_text("\n".join(lines[:100]))
    (folder / "text/b.txt").write_bytes(
        b"\xef\xbb\xbf" + "\r\n".join(lines[100:140]).encode() + b"\rlast\r\n"
    )
    (folder / "text/c.gz").write_bytes(gzip.compress("\n".join(lines[140:]).encode()))
    (folder / "text/empty").touch()
    (folder / "text/_hidden").write_text("never\n")
    (folder / "keyless.txt").write_text("b\na\n\nb\nc d\n")
    (folder / "odd.bin").write_bytes(b"\x00\tnul\n\xff\xfe\t1\n\x80a\t2\t3\n\tno key\nz\n\xc3\t4\n")
    dotted = {".".join(str(chance.choice([1, 2, 9, 10, 11, 200])) for _ in range(4)) for _ in range(90)}
    (folder / "dotted.txt").write_text(
        "".join(f"{line}\n" for line in sorted(dotted, key=lambda text: text[::-1]))
    )
    numbers = {
        round(chance.uniform(-1, 1) * 10 ** chance.randrange(5), chance.randrange(3)) for _ in range(120)
    }
    spelled = (chance.choice(["{:g}", "{:.3f}", "{:09.2f}"]).format(number) for number in numbers)
    (folder / "numbers.txt").write_text("".join(f"{text}\t{at}\n" for at, text in enumerate(spelled)))
    kinds = [
        "LongValueSum",
        "longvaluemax",
        "LongValueMin",
        "StringValueMax",
        "StringValueMin",
        "UniqValueCount",
    ]
    typed = [
        f"{kind}:k{n % 2}:{at}\t{chance.randrange(-9, 30)}"
        for at, kind in enumerate(kinds)
        for n in range(20)
    ]
    typed += (f"DoubleValueSum:d{scale}\t{n * 2.0**scale}" for scale in (-14, 0, 30) for n in range(5))
    typed += (
        f"ValueHistogram:h\t{chance.choice('abcd')}{chance.choice(['', chr(9) + '3'])}" for _ in range(30)
    )
    (folder / "typed.txt").write_text("\n".join(typed))
    scripts = {
        "words.awk": '#!/usr/bin/awk -f\n{ for (i = 1; i <= NF; i++) print $i "\\t1" }\n',
        "sum.awk": '#!/usr/bin/awk -f\nNR > 1 && $1 != key { print key "\\t" n; n = 0 }\n'
        '{ key = $1; n += $2 }\nEND { print key "\\t" n }\n',
        "facts.sh": "#!/bin/sh\nwc -l; wc -c < alias\necho $my_setting $GIVEN "
        "$mapreduce_map_input_file $map_input_file "
        "$mapreduce_map_input_start $mapreduce_map_input_length $mapreduce_task_partition "
        "$mapred_task_is_map\n",
    }
    for name, text in scripts.items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("streaming")
    write_inputs(folder)
    job = "org.apache.hadoop.streaming.StreamJob"
    commands = (
        [job, *shlex.split(options), "-output", f"real/{name}"] for name, options in OPTION_SETS.items()
    )
    run_on_hadoop(commands, folder)
    return folder


@pytest.mark.parametrize("name", OPTION_SETS)
def test_output_is_byte_for_byte_hadoops(name, folder, monkeypatch, scratch):
    monkeypatch.chdir(folder)
    assert main(["streaming", *shlex.split(OPTION_SETS[name]), "-output", f"ours/{name}"]) == 0
    real = files_of(folder / "real" / name)
    assert any(real.values())
    assert files_of(folder / "ours" / name) == real
