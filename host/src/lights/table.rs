//! TOML, read key by key so that each error can point at its place and say what would be right.

use super::text::Text;
use crate::Error;
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use toml::de::{DeTable, DeValue};

pub fn parse(file: &Text) -> Result<DeTable<'_>, Error> {
    let table = DeTable::parse(&file.text).map_err(|error| {
        let help = "a set-up file is TOML: lines such as `width = 16` and `type = \"matrix\"`";
        file.error(error.span().unwrap_or_default(), error.message(), help)
    });
    Ok(table?.into_inner())
}

/// A table, or the place where an absent one would be.
#[derive(Clone)]
pub struct Table<'a> {
    file: &'a Text,
    /// What messages call it.
    name: String,
    span: Range<usize>,
    entries: Option<&'a DeTable<'a>>,
}

/// The value of a key, or an element of that.
#[derive(Clone)]
pub struct Value<'a> {
    file: &'a Text,
    key: &'a str,
    span: Range<usize>,
    value: &'a DeValue<'a>,
}

impl<'a> Table<'a> {
    pub fn root(file: &'a Text, entries: &'a DeTable<'a>) -> Self {
        Self {
            file,
            name: "the file".into(),
            span: 0..0,
            entries: Some(entries),
        }
    }

    pub fn error(&self, message: &str, help: &str) -> Error {
        self.file.error(self.span.clone(), message, help)
    }

    /// An error at a key's value, or at the table if the key was left to its default.
    pub fn error_at(&self, key: &str, message: &str, help: &str) -> Error {
        match self.get(key) {
            Some(value) => value.error(message, help),
            None => self.error(message, help),
        }
    }

    /// Refuses the first key that is not in one of these lists.
    pub fn only(&self, lists: &[&[&str]]) -> Result<(), Error> {
        let known = lists.concat();
        let keys = self.entries.into_iter().flat_map(|entries| entries.keys());
        let unknown = keys.filter(|key| !known.contains(&key.get_ref().as_ref()));
        let Some(key) = unknown.min_by_key(|key| key.span().start) else {
            return Ok(());
        };
        let message = format!("`{}` has no meaning in {}", key.get_ref(), self.name);
        let help = format!("here it takes {}", known.join(", "));
        Err(self.file.error(key.span(), &message, &help))
    }

    pub fn get(&self, key: &str) -> Option<Value<'a>> {
        let (key, value) = self.entries?.get_key_value(key)?;
        Some(Value {
            file: self.file,
            key: key.get_ref(),
            span: value.span(),
            value: value.get_ref(),
        })
    }

    /// All its values, in the order of the file.
    pub fn values(&self) -> Vec<Value<'a>> {
        let mut keys: Vec<_> = self.entries.into_iter().flat_map(|it| it.keys()).collect();
        keys.sort_by_key(|key| key.span().start);
        let values = keys.into_iter().map(|key| self.get(key.get_ref()));
        values.flatten().collect()
    }

    pub fn need(&self, key: &str, example: &str) -> Result<Value<'a>, Error> {
        self.get(key).ok_or_else(|| {
            let help = format!("add a line such as `{key} = {example}`");
            self.error(&format!("{} has no `{key}`", self.name), &help)
        })
    }

    /// Reads a key, if it is there.
    pub fn read<T>(
        &self,
        key: &str,
        read: impl FnOnce(Value<'a>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.get(key).map(read).transpose()
    }

    /// Overwrites a default with a key's value, if it is there.
    pub fn set<T>(
        &self,
        key: &str,
        place: &mut T,
        read: impl FnOnce(Value<'a>) -> Result<T, Error>,
    ) -> Result<(), Error> {
        if let Some(value) = self.read(key, read)? {
            *place = value;
        }
        Ok(())
    }

    /// A table within it. One that is absent is empty.
    pub fn section(&self, key: &str) -> Result<Self, Error> {
        let absent = || Self {
            name: format!("[{key}]"),
            entries: None,
            ..self.clone()
        };
        Ok(self.read(key, |v| v.table())?.unwrap_or_else(absent))
    }

    pub fn is_absent(&self) -> bool {
        self.entries.is_none()
    }
}

impl<'a> Value<'a> {
    pub fn error(&self, message: &str, help: &str) -> Error {
        self.file.error(self.span.clone(), message, help)
    }

    pub fn key(&self) -> &'a str {
        self.key
    }

    pub fn is_table(&self) -> bool {
        self.value.is_table()
    }

    /// The error that it is not what its key takes.
    pub fn is_not(&self, expected: &str) -> Error {
        let help = format!("`{}` takes {expected}", self.key);
        self.error(&format!("this is no value for `{}`", self.key), &help)
    }

    pub fn as_str(&self) -> Option<&'a str> {
        self.value.as_str()
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.value.as_bool()
    }

    pub fn as_number(&self) -> Option<f64> {
        match self.value {
            DeValue::Integer(n) => Some(i64::from_str_radix(n.as_str(), n.radix()).ok()? as f64),
            DeValue::Float(x) => x.as_str().parse().ok(),
            _ => None,
        }
    }

    /// A number as `--uniform` or `-D` would have it, so that `2.0` stays a float.
    pub fn number_text(&self) -> Option<String> {
        let number = self.as_number()?;
        Some(match self.value {
            DeValue::Integer(_) => number.to_string(),
            _ => format!("{number:?}"),
        })
    }

    pub fn flag(&self) -> Result<bool, Error> {
        self.as_bool().ok_or_else(|| self.is_not("true or false"))
    }

    pub fn string(&self) -> Result<&'a str, Error> {
        self.as_str().ok_or_else(|| self.is_not("text in quotes"))
    }

    pub fn number(&self, range: RangeInclusive<f64>) -> Result<f64, Error> {
        let expected = || format!("a number from {} to {}", range.start(), range.end());
        let number = self.as_number().filter(|number| range.contains(number));
        number.ok_or_else(|| self.is_not(&expected()))
    }

    pub fn whole<T>(&self, range: RangeInclusive<T>) -> Result<T, Error>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let expected = || format!("a whole number from {} to {}", range.start(), range.end());
        (self.as_number().filter(|number| number.fract() == 0.0))
            .and_then(|number| T::try_from(number as i64).ok())
            .filter(|number| range.contains(number))
            .ok_or_else(|| self.is_not(&expected()))
    }

    /// One of some words. Case does not matter, and `_` or a space may stand for `-`.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Error> {
        let word = self.as_str().unwrap_or_default().replace(['_', ' '], "-");
        let found = (choices.iter()).find(|(name, _)| name.eq_ignore_ascii_case(&word));
        found.map(|&(_, choice)| choice).ok_or_else(|| {
            let names: Vec<_> = choices
                .iter()
                .map(|(name, _)| format!("{name:?}"))
                .collect();
            self.is_not(&format!("one of {}", names.join(", ")))
        })
    }

    /// Its elements, or itself alone if it is no array.
    pub fn list(&self) -> Vec<Self> {
        let Some(array) = self.value.as_array() else {
            return vec![self.clone()];
        };
        let element = |value: &'a toml::Spanned<DeValue<'a>>| Self {
            span: value.span(),
            value: value.get_ref(),
            ..self.clone()
        };
        array.iter().map(element).collect()
    }

    /// An array of just `N` elements.
    pub fn array<T, const N: usize>(
        &self,
        example: &str,
        read: impl Fn(Self) -> Result<T, Error>,
    ) -> Result<[T; N], Error> {
        let elements: Vec<T> = self
            .list()
            .into_iter()
            .map(read)
            .collect::<Result<_, _>>()?;
        let wrong = |_| self.is_not(&format!("{N} values, such as {example}"));
        elements.try_into().map_err(wrong)
    }

    pub fn table(&self) -> Result<Table<'a>, Error> {
        let expected = || format!("a table: a line `[{}]` with keys under it", self.key);
        let entries = self.value.as_table();
        Ok(Table {
            file: self.file,
            name: format!("[{}]", self.key),
            span: self.span.clone(),
            entries: Some(entries.ok_or_else(|| self.is_not(&expected()))?),
        })
    }

    /// The file that it names, from this one's folder.
    pub fn path(&self) -> Result<PathBuf, Error> {
        let name = self.string()?;
        if name.contains(char::REPLACEMENT_CHARACTER) {
            let message = "this name has a letter that is not in UTF-8";
            return Err(self.error(message, "save this file as UTF-8"));
        }
        Ok(self.file.beside(name))
    }

    /// The text of that file.
    pub fn open(&self) -> Result<Text, Error> {
        let path = self.path()?;
        Text::read(&path, "a map file", super::text::MAP_BYTES).map_err(|error| match error {
            Error::Read { .. } => {
                let help = "a path starts from the set-up file's folder";
                self.error(&error.to_string(), help)
            }
            other => other,
        })
    }
}
