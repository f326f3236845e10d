use crate::ReadError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    /// In quotes.
    Text(&'a str),
    /// In backticks or square brackets.
    Column(&'a str),
    /// A column, a function or a keyword.
    Identifier(&'a str),
    Symbol(&'static str),
}

/// Each spelling and its meaning, the longer ones first. They cover spreadsheets, R and Python.
const SYMBOLS: [(&str, &str); 24] = [
    ("<=", "<="),
    (">=", ">="),
    ("==", "="),
    ("!=", "!="),
    ("<>", "!="),
    ("&&", "and"),
    ("||", "or"),
    ("**", "^"),
    ("&", "and"),
    ("|", "or"),
    ("!", "not"),
    ("<", "<"),
    (">", ">"),
    ("=", "="),
    ("+", "+"),
    ("-", "-"),
    ("−", "-"),
    ("*", "*"),
    ("/", "/"),
    ("^", "^"),
    ("(", "("),
    (")", ")"),
    (",", ","),
    (";", ","),
];

/// Splits `formula` into tokens, each with its source text.
pub(super) fn tokenize(formula: &str) -> Result<Vec<(Token<'_>, &str)>, ReadError> {
    let mut tokens = Vec::new();
    // Spreadsheets start a formula with an equals sign.
    let mut rest = formula.trim().trim_start_matches('=').trim_start();
    while let Some(first) = rest.chars().next() {
        let (token, length) = read_token(rest, first)?;
        tokens.push((token, &rest[..length]));
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn read_token(rest: &str, first: char) -> Result<(Token<'_>, usize), ReadError> {
    let pairs = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('`', '`'), ('[', ']')];
    if let Some(&(_, closing)) = pairs.iter().find(|pair| pair.0 == first) {
        let unclosed = || ReadError::new(format!("The formula has a {first} that is never closed."));
        let (inside, after) = rest[first.len_utf8()..].split_once(closing).ok_or_else(unclosed)?;
        let token = if matches!(first, '`' | '[') { Token::Column(inside) } else { Token::Text(inside) };
        return Ok((token, rest.len() - after.len()));
    }
    if let Ok((number, length)) = fast_float2::parse_partial::<f64, _>(rest)
        && (first.is_ascii_digit() || first == '.')
        && number.is_finite()
    {
        return Ok((Token::Number(number), length));
    }
    if first.is_alphabetic() || first == '_' {
        let length =
            rest.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.')).unwrap_or(rest.len());
        let keyword =
            ["and", "or", "not"].into_iter().find(|keyword| keyword.eq_ignore_ascii_case(&rest[..length]));
        return Ok((keyword.map_or(Token::Identifier(&rest[..length]), Token::Symbol), length));
    }
    let sign = SYMBOLS.iter().find(|(spelling, _)| rest.starts_with(spelling));
    sign.map(|&(spelling, sign)| (Token::Symbol(sign), spelling.len())).ok_or_else(|| {
        ReadError::new(format!(
            "A formula cannot contain \"{first}\". If it is part of a column name, put the name in [square brackets]."
        ))
    })
}
