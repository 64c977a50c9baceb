"""sqlglot's tokens, with only Hive's keywords."""

import re

from sqlglot.dialects.hive import Hive
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token, TokenType

from mapfold.languages.hive.errors import StatementError
from mapfold.languages.hive.syntax.scripts import unclosed_at, undefined_variable

# Other dialects' keywords would get other dialects' meanings, where Hive sees the name of a column.
_KEYWORDS = {
    *"== >= <= <> != <=> ||".split(),
    *"""ALL AND ANTI ANY AS ASC BETWEEN CASE CROSS CUBE DESC DISTINCT DIV ELSE END ESCAPE EXCEPT EXISTS FALSE
    FILTER FROM FULL HAVING IN INNER INSERT INTERSECT INTERVAL IS JOIN LATERAL LEFT LIKE LIMIT MINUS NATURAL
    NOT NULL OFFSET ON OR OUTER OVER QUALIFY RANGE RECURSIVE REGEXP RIGHT RLIKE ROLLUP ROWS SELECT SEMI SOME
    TABLESAMPLE THEN TRUE UNION USING VALUES VIEW WHEN WHERE WINDOW WITH""".split(),
    *(f"{word} BY" for word in "CLUSTER DISTRIBUTE GROUP ORDER PARTITION SORT".split()),
    "GROUPING SETS",
}
_SUFFIXED_NUMBER = re.compile(r"\d+[YSL]|\d+\.?\d*(E[-+]?\d+)?(BD|D|F)", re.IGNORECASE)


class _Tokenizer(Hive.Tokenizer):
    KEYWORDS = {word: kind for word, kind in Hive.Tokenizer.KEYWORDS.items() if word in _KEYWORDS}  # noqa: RUF012
    NUMERIC_LITERALS = {}  # noqa: RUF012
    COMMANDS = set()  # noqa: RUF012


def tokens_of(text: str) -> list[Token]:
    if (start := unclosed_at(text)) is not None:
        raise StatementError(f"this {'comment' if text[start] == '/' else 'quote'} is never closed", start)
    try:
        tokens = _Tokenizer(Hive()).tokenize(text)
    except TokenError as error:
        raise StatementError(str(error).partition("\n")[0]) from None
    for token in tokens:
        if token.token_type == TokenType.VAR and _SUFFIXED_NUMBER.fullmatch(token.text):
            token.token_type = TokenType.NUMBER
        elif word_of(token).endswith("$") and text.startswith("${", token.end):
            raise undefined_variable(text[token.end :].partition("}")[0][:80] + "}", token.end)
    return _with_transforms(tokens)


def word_of(token: Token) -> str:
    """In upper case. Quoted text is never a word."""
    return "" if token.token_type in (TokenType.STRING, TokenType.IDENTIFIER) else token.text.upper()


def _with_transforms(tokens: list[Token]) -> list[Token]:
    """`MAP a, b USING` and `REDUCE a, b USING` mean `SELECT TRANSFORM(a, b) USING`."""
    for using in reversed(range(len(tokens) - 1)):
        if word_of(tokens[using]) != "USING" or tokens[using + 1].token_type != TokenType.STRING:
            continue
        depth, end = 0, using
        for index in reversed(range(using)):
            word = word_of(tokens[index])
            depth += (word == ")") - (word == "(")
            if depth < 0 or (depth == 0 and word == "SELECT"):
                break
            if depth == 0 and word == "ROW":
                end = index
            if depth == 0 and word in ("MAP", "REDUCE") and word_of(tokens[index + 1]) != "KEYS":
                start = tokens[index].start
                tokens.insert(end, Token(TokenType.R_PAREN, ")", start=start))
                tokens[index : index + 1] = [
                    Token(TokenType.SELECT, "SELECT", start=start),
                    Token(TokenType.VAR, "TRANSFORM", start=start),
                    Token(TokenType.L_PAREN, "(", start=start),
                ]
                break
    return tokens
