"""The Python that random programs are made of, as templates, one a line, under the type that they give.

`int` is a hole for an expression of that type, `int x=str` one that may also use `x`, and `=int` a
variable; @ makes a fresh name. T and U stand for any element type, K for a hashable one,
O for an ordered one and N for a number.
"""

PRELUDE = """\
import bisect, csv, heapq, itertools, json, math, operator, re
from collections import Counter, defaultdict, deque, namedtuple
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import reduce

LIMIT, RATE, STOP, TABLE, PRIMES = 7, 0.25, {"a", "é", ""}, {"a": 1, "b": -2, "": 0}, [2, 3, 5]
Point = namedtuple("Point", "name size")

class Box:
    scale = 2
    def __init__(self, item): self.item = item
    def swap(self, item):
        old, self.item = self.item, item
        return old
    @property
    def twice(self): return self.item * self.scale
    def __lt__(self, other): return self.item < other.item

class Crate(Box):
    scale = 3
    def __len__(self): return self.item % 3

@dataclass(order=True)
class Row:
    name: str
    size: int = 1

class Refused(ValueError): pass

def pick(condition, first, second=None): return first if condition else second
def gcd(a, b): return a if b == 0 else gcd(b, a % b)
def fold(items, start): return fold(items[1:], start + items[0]) if items else start
def push(items, item):
    if len(items) < 20: items.append(item)
    return item
def depth(value): return 1 + max(map(depth, value), default=0) if isinstance(value, (list, tuple)) else 0
def attempt(function, item, otherwise):
    try: return function(item)
    except (ValueError, LookupError, ZeroDivisionError): return otherwise
def checked(number):
    if number % 3 == 0: raise Refused(number)
    return number
def repeats(items):
    for item in items:
        yield item
        if item: yield item
def adder(total):
    def add(amount):
        nonlocal total
        total += amount
        return total
    return add
"""

TYPE_VARIABLES = {
    "T": "int int str str float pair any maybe list.int".split(),
    "U": "int int str str float pair any".split(),
    "K": "int str str pair".split(),
    "O": "int int str str float pair".split(),
    "N": "int float".split(),
}

# Choices that end the recursion, separated by two spaces.
LEAVES = {
    "int": "0  1  2  3  (-1)  (-7)  10  255  LIMIT  number  number  other  other",
    "float": "0.0  (-0.0)  0.1  2.5  1e16  RATE  real  real  real  math.inf",
    "str": "''  'a'  ' '  'é'  'ab'  '12'  text  text  text  word  word",
    "bool": "True  False  (number > other)  (word in text)",
    "maybe": "None  optional  optional  number",
    "any": "None  optional  mixed  mixed  word  real",
    "pair": "(word, number)  ('a', 1)  (text, other)",
    "list.int": "numbers  numbers  [1, 2]  [number]",
    "list.str": "words  words  text.split()",
    "list.list.int": "[numbers, [other]]  [[], numbers, numbers]",
    "list.T": "[`T`]  [`T`, `T`]  [`T`, `T`, `T`]",
    "iter.T": "iter(`list.T`)",
    "set.K": "set()  set(`list.K`)  {`K`}",
    "dict.T": "{}  {word: `T`}  {'a': `T`, text: `T`}",
    "queue.T": "deque()  deque(`list.T`)  deque(`list.T`, 2)",
    "document": """json.loads('{"a": [1, "é", null], "": {"b": 2.5}, "a": [%s]}' % json.dumps(word))
        json.loads(json.dumps({'a': numbers, word: mixed, text: words}))""",
    "counter": "Counter()  Counter(words)  Counter(text)",
    "box": "Box(number)  Crate(other)",
    "day": "date(2024, 2, 29)  date(1999, 12, 31)",
    "small": "0  1  2  3  (-1)  (-2)  (number % 4)  (other % 7 - 3)  len(word)",
    "bound": "`small`  `small`  None  number",
    "step": "1  2  -1  -2  3",
    "order": "<  <=  >  >=  ==  !=",
    "equal": "==  !=",
    "ring": "+  +  -  *",
    "integral": "+  -  *  //  %  &  |  ^",
    "extreme": "min  max",
    "error": "ValueError  KeyError  IndexError  ZeroDivisionError  StopIteration  Refused",
    "caught": "`error`  Exception  Exception  LookupError  (ValueError, ArithmeticError)",
    "separator": "' '  ','  'a'  'é'  ', '  'ab'  word",
    "recase": "lower  upper  strip  lstrip  rstrip  title  capitalize  swapcase  casefold",
    "test": "isdigit  isalpha  isalnum  isspace  islower  isupper  isascii  isdecimal  istitle  isnumeric",
    "layout": "  >6  <4  *^7  é>3",
    "intspec": "d  5d  05d  +d  ,  _  x  #x  b  08,d  .1f  e  =+6",
    "floatspec": ".2f  .0f  8.3f  e  .3g  g  ,.1f  .1%  +08.2f  .3  z.1f  10",
    "pattern": r"""r'\w+'  r'\d+'  r'\s+'  r'(a|ab)(b?)'  r'[^,]*'  r'(\w)(\w*)'  r'(?i)[a-zé]+'
        r'\b'  r'(.*?)(\d+)$'  r'(a*)*b'  r'(-)?\d+(?:\.\d*)?'  r'(\S+) (\S+)'  r'^.|.$'  r'(?<=a)\w'
        r'(\w)\1'  r'(?:(a)|(b)|.){2,3}'""",
}

EXPRESSIONS = {
    "T": """
        (`T` if `bool` else `T`)
        (`T` or `T`)
        (`T` and `T`)
        `list.T`[`small`]
        `=list.T`.pop()
        `dict.T`[`str`]
        `dict.T`.get(`str`, `T`)
        `=dict.T`.setdefault(`str`, `T`)
        `=dict.T`.pop(`str`, `T`)
        next(`iter.T`, `T`)
        next(`iter.T`)
        pick(`any`, second=`T`, first=`T`)
        (lambda x: `T x=U`)(`U`)
        (`T`, `T`)[`bool`]
        attempt(lambda x: `T x=U`, `U`, `T`)
        `=queue.T`.popleft()
        `=queue.T`[`small`]
        (`T`, `U`, `T`)[`small` * 2 % 4]
        push(`=list.T`, `T`)
        Box(`T`).swap(`T`)
        `extreme`(`iter.T`, key=lambda x: `O x=T`, default=`T`)
        reduce(lambda x, y: `T x=T y=U`, `iter.U`, `T`)
    """,
    "O": """
        `extreme`(`O`, `O`)
        `extreme`(`list.O`)
        heapq.heappushpop(`=list.O`, `O`)
    """,
    "int": """
        (`int` `integral` `int`)
        (`int` `integral` `int`)
        (`int` `ring` `bool`)
        (-`int`)
        (~`int`)
        abs(`int`)
        (`int` << `small` % 5)
        (`int` >> `small` % 70)
        (`int` ** (`small` % 3))
        divmod(`int`, `int`)[`bool`]
        len(`str`)
        len(`list.T`)
        len(`set.K`)
        len(`dict.T`)
        int(`str`)
        int(`float`)
        round(`float`)
        round(`int`, `small`)
        math.floor(`float`)
        sum(`iter.int`)
        sum(`bool x=T` for x in `iter.T`)
        `str`.find(`str`)
        `str`.rfind(`separator`, `bound`, `bound`)
        `str`.index(`separator`, `small`)
        `str`.count(`str`)
        ord(`str`[`small`])
        `list.K`.index(`K`)
        `list.T`.count(`T`)
        `pair`[1]
        Point(*`pair`).size
        Row(`str`, `int`).size
        (`maybe` or `int`)
        `counter`[`str`]
        TABLE.get(`str`, `int`)
        PRIMES[`small`]
        bisect.bisect(`list.O`, `O`)
        len(`document`)
        `box`.twice
        `box`.swap(`int`)
        `extreme`(`box`, `box`).item
        gcd(`int`, `int`)
        fold(`list.int`, `int`)
        checked(`int`)
        (`day` - `day`).days
        `day`.weekday()
        re.search(`pattern`, `str`).end()
    """,
    "float": """
        (`float` `ring` `N`)
        (`N` / `N`)
        (`float` // `N`)
        (`N` % `float`)
        (-`float`)
        abs(`float`)
        float(`str`)
        float(`int`)
        float(repr(`float`))
        round(`float`, `small`)
        sum(`iter.float`, 0.0)
        sum(`list.N`, `float`)
        math.sqrt(`N`)
        math.log(`N`)
        (`float` ** 2)
        math.copysign(`float`, `int`)
    """,
    "str": """
        (`str` + `str`)
        (`str` * `small`)
        `str`[`small`]
        `str`[`bound`:`bound`]
        `str`[`bound`:`bound`:`step`]
        `str`.`recase`()
        `str`.`recase`()
        `str`.strip(`str`)
        `str`.replace(`str`, `str`)
        `str`.replace(`separator`, `str`, `small`)
        `str`.partition(`separator`)[`small`]
        `str`.rpartition(`separator`)[`small`]
        `str`.split(`separator`)[`small`]
        `str`.removeprefix(`str`)
        `str`.zfill(`small` + 4)
        `str`.center(`small` + 5, 'é')
        `str`.join(`iter.str`)
        `pair`[0]
        str(`T`)
        repr(`T`)
        str(`dict.T`)
        str(`set.K`)
        repr(Point(`str`, `T`))
        str(`document`)
        chr(`int` % 1000)
        format(`int`, '`intspec`')
        format(`float`, '`floatspec`')
        f"{text:`layout`}|{number:`intspec`}{real:`floatspec`}{mixed!r}"
        ('%s=%5d %.2f%%' % (`any`, `int`, `float`))
        '{1}:{0!r:`layout`}'.format(`str`, `any`)
        re.sub(`pattern`, `separator`, `str`)
        re.sub(`pattern`, lambda m: (lambda x: `str x=str`)(m.group()), `str`)
        (re.match(`pattern`, `str`) or re.search(`pattern`, `str`)).group()
        json.dumps(`T`)
        json.dumps(`dict.T`, sort_keys=True)
        json.loads(json.dumps({'k': `str`}))['k']
        `day`.isoformat()
        `day`.strftime('%d/%m/%y %a %j')
    """,
    "bool": """
        (`O` `order` `O`)
        (`O` `order` `O` `order` `O`)
        (`int` `order` `float`)
        (`any` `equal` `any`)
        (`list.O` `order` `list.O`)
        (`dict.T` `equal` `dict.T`)
        (`set.K` `order` `set.K`)
        (`day` `order` `day`)
        (Row(*`pair`) `order` Row(`str`))
        (not `T`)
        bool(`box`)
        (`=maybe` is None)
        (`=list.int` is `list.int`)
        isinstance(`any`, (int, str))
        (`T` in `list.T`)
        (`K` not in `set.K`)
        (`str` in `str`)
        (`str` in STOP)
        (`any` in ('a', 1, None))
        (`any` in {0, 'a', 2.5})
        (`str` in `dict.T`)
        (`int` in `iter.int`)
        `str`.`test`()
        `str`.startswith(`str`)
        `str`.endswith((`str`, 'a'))
        any(`iter.T`)
        all(`bool x=T` for x in `iter.T`)
        math.isnan(`float`)
        bool(re.fullmatch(`pattern`, `str`))
    """,
    "maybe": """
        `int`
        pick(`bool`, `int`)
        `dict.int`.get(`str`)
    """,
    "any": """
        `U`
        `bool`
        `maybe`
        (`N` `ring` `bool`)
        `extreme`(`int`, `float`)
        sum(`list.N`)
        json.loads(`str`)
        `document`.get(`str`)
        `document`['a'][`small`]
        `document`.pop(`str`, `int`)
        re.search(`pattern`, `str`).lastindex
        `list.T`
        (`any` or `any`)
        Box(`any`).swap(`any`)
        depth(`any`)
        re.search(`pattern`, `str`).groups()
    """,
    "pair": """
        (`str`, `int`)
        Point(`str`, size=`int`)[:]
        `=dict.int`.popitem()
        (`int`, `str`)[::-1]
    """,
    "list.T": """
        list(`iter.T`)
        [`T x=U` for x in `iter.U`]
        [`T x=U` for x in `list.U` if `bool x=U`]
        [`T x=U y=int` for x in `list.U` for y in range(`small`)]
        [f() for f in [lambda: `T x=U` for x in `list.U`]]
        (`list.T` + `list.T`)
        (`list.T` * `small`)
        `list.T`[`bound`:`bound`]
        `list.T`[`bound`:`bound`:`step`]
        [*`iter.T`, `T`]
        list(tuple(`list.T`)[`small`:])
        list(`queue.T`)
        sorted(`iter.T`, key=lambda x: `O x=T`, reverse=`bool`)
        heapq.nlargest(`small`, `list.T`, key=lambda x: `K x=T`)
    """,
    "list.K": """
        sorted(`set.K`)
        sorted(`iter.K`)
        list(dict.fromkeys(`iter.K`))
    """,
    "list.str": """
        `str`.split()
        `str`.split(`separator`)
        `str`.split(None, `small`)
        `str`.rsplit(`separator`, `small`)
        `str`.splitlines()
        list(`str`)
        list(`document`)
        next(csv.reader([`str`]))
        list(`dict.T`)
        re.findall(r'\\w+', `str`)
        re.split(r'\\W*', `str`)
        [m[0] for m in re.finditer(`pattern`, `str`)]
    """,
    "list.pair": """
        list(`dict.int`.items())
        `counter`.most_common(`small`)
        list(zip(`iter.str`, `iter.int`))
        [(x, y) for y, x in enumerate(`iter.str`, `small`)]
        [(x, len(list(y))) for x, y in itertools.groupby(`iter.str`)]
        sorted(`list.pair`, key=operator.itemgetter(1))
    """,
    "iter.T": """
        iter(`list.T`)
        `=iter.T`
        iter(`list.T`)
        reversed(`list.T`)
        (`T x=U` for x in `iter.U`)
        (x for x in `iter.T` if `bool x=T`)
        map(lambda x: `T x=U`, `iter.U`)
        filter(None, `iter.T`)
        repeats(`iter.T`)
        iter(`dict.T`.values())
        itertools.chain(`iter.T`, `list.T`)
        itertools.islice(`iter.T`, `small` % 4)
        itertools.takewhile(lambda x: `bool x=T`, `iter.T`)
    """,
    "iter.int": """
        iter(range(`small`, `small` + 3, `step`))
        map(adder(`int`), `iter.int`)
        itertools.accumulate(`iter.int`)
    """,
    "set.K": """
        set(`iter.K`)
        {`K x=U` for x in `iter.U`}
        (`set.K` | `set.K`)
        (`set.K` & `set.K`)
        (`set.K` - `set.K`)
        (`set.K` ^ `set.K`)
    """,
    "dict.T": """
        {`str x=U`: `T x=U` for x in `iter.U`}
        dict(zip(`iter.str`, `iter.T`))
        {**`dict.T`, `str`: `T`}
        (`dict.T` | `dict.T`)
        `dict.T`.copy()
        dict(`dict.T`)
    """,
    "counter": """
        Counter(`iter.str`)
        (`counter` + `counter`)
        (`counter` - `counter`)
    """,
    "box": """
        Box(`int`)
        Crate(`int`)
        (`box` if `bool` else `box`)
    """,
    "day": """
        (`day` + timedelta(days=`int` % 5000))
        date(2000 + `small`, `int` % 14, `int` % 32)
        date.fromisoformat(`str`)
        datetime.strptime(`str`, '%Y-%m-%d').date()
    """,
}

# A semicolon starts a new line, and `>` indents it. A `block` or `body` is statements; a body is in a loop.
STATEMENTS = """
    `=T` = `T`
    `=T` = `T`
    `=T` = `T`
    `=list.T` = `list.T`
    `=dict.T` = `dict.T`
    `=box` = `box`
    `=N` `ring`= `N`
    `=int` `integral`= `int`
    `=str` += `str`
    `=T`, `=U` = `T`, `U`
    `=str`, `=int` = `pair`
    `=T`, `=T` = `list.T`
    `=T`, *`=list.T` = `iter.T`
    push(`=list.T`, `T`)
    push(`list.int`, `int`)
    `=list.T`[`small`] = `T`
    if len(@ := `=list.T`) < 20:; >@[`bound`:`bound`] = `list.T`
    `=list.int`[`small`] += `int`
    del `=list.T`[`small`]
    del `=list.T`[`bound`:`bound`:`step`]
    if len(@ := `=list.T`) < 20:; >@ += `list.T`
    `=list.K`.remove(`K`)
    `=list.T`.reverse()
    `=list.O`.sort(reverse=`bool`)
    `=dict.T`[`str`] = `T`
    del `=dict.T`[`str`]
    `=dict.T`.update(`dict.T`)
    `=dict.list.int`.setdefault(`str`, []).append(`int`)
    `=set.K`.add(`K`)
    `=set.K`.discard(`K`)
    `=set.K` |= `set.K`
    `=counter`[`str`] += `int`
    `=counter`.update(`iter.str`)
    `=queue.T`.append(`T`)
    `=queue.T`.rotate(`small`)
    `=document`[`str`] = `N`
    `=iter.T` = `iter.T`
    `=any` = `any`
    `=any` = `any`
    `box`.item += `int`
    trace.append(repr(`T`))
    trace.append(str(`list.T`))
    if `bool`:; >raise `error`
    if `bool`:; >return repr(`T`), trace
"""

COMPOUND_STATEMENTS = """
    if `bool`:; >`block`
    if `T`:; >`block`; elif `bool`:; >`block`; else:; >`block`
    if (@ := `maybe`) is not None:; >`block @=int`
    if isinstance(@ := `any`, str):; >`block @=str`; elif type(@) is int:; >`block @=int`
    for @ in `iter.T`:; >`body @=T`
    for @ in `list.T`:; >`body @=T`; else:; >`block`
    for @ in `str`:; >`body @=str`
    for @, @b in `dict.T`.items():; >`body @=str @b=T`
    for @, @b in enumerate(`list.T`):; >`body @=int @b=T`
    for @ in range(3):; >try:; >>`body @=int`; >except `caught`:; >>`body`; >finally:; >>`body`
    for @ in `list.T`:; >for @b in `iter.U`:; >>`body @=T @b=U`; >else:; >>`body`
    def @(@b, @c):; >`inner @b=int @c=T`; >return `T @c=T` if @b <= 0 else @(@b - 1, `T @c=T`); \
`=T` = @(`small` % 4, `T`)
    def @():; >try:; >>yield `T`; >>`inner`; >except `error`:; >>yield `T`; >`inner`; \
@b = @(); `=T` = next(@b, `T`); `block @b=iter.T`
    @ = 0; while (@ := @ + 1) < 4 and `bool`:; >`body`
    try:; >`block`; except `caught`:; >`block`
    try:; >`block`; except `error`:; >`block`; except:; >trace.append('@'); else:; >`block`
    try:; >`block`; finally:; >`block`
    try:; >`block`; except `caught`:; >`block`; >raise; finally:; >trace.append('@')
    def @(@b, @c=`U`):; >`inner @b=T @c=U`; >return `T @b=T @c=U`; `=T` = @(@(`T`))
    def @(@b):; >for @c in @b:; >>`inner @c=U`; >>yield `T @c=U`; >yield from `list.T`; \
for @d in @(`iter.U`):; >`body @d=T`
    @ = `iter.T`; for @b in @:; >`body @b=T @=iter.T`; `=list.T` = list(@)
    @ = defaultdict(list); for @b in `iter.T`:; >@[`str @b=T`].append(@b); trace.append(repr(dict(@)))
"""
