//! `SKILL.md`, by the Agent Skills standard: read leniently, written strictly.

use saphyr_parser::{Event, Parser};

use crate::base::{redact, text};

const FIELDS: &str = "name description license compatibility metadata allowed-tools";
const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;

#[derive(Debug, Default)]
pub struct Skill {
    pub name: String,
    pub description: String,
    pub body: String,
    /// The names of its other top-level fields.
    pub other_fields: Vec<String>,
    /// Why its front matter is not YAML, if the fields had to be read line by line.
    pub yaml_error: Option<String>,
}

/// Top-level fields, with the value of those that are scalars. Aliases are never expanded.
fn yaml_fields(yaml: &str) -> Result<Vec<(String, String)>, String> {
    let mut parser = Parser::new_from_str(yaml);
    let (mut depth, mut nodes) = (0, Vec::new());
    loop {
        let event = parser
            .next_event()
            .transpose()
            .map_err(|error| error.to_string())?
            .map_or(Event::StreamEnd, |(event, _)| event);
        match (&event, depth) {
            (Event::StreamEnd, _) => {
                return Ok(nodes.as_chunks().0.iter().cloned().map(|[name, value]| (name, value)).collect());
            }
            (Event::Scalar(..) | Event::SequenceStart(..), 0) => return Err("it is not a mapping".to_owned()),
            (Event::Scalar(text, ..), 1) => nodes.push(text.to_string()),
            (Event::MappingStart(..) | Event::SequenceStart(..) | Event::Alias(_), 1) => nodes.push(String::new()),
            _ => {}
        }
        depth += i32::from(matches!(event, Event::MappingStart(..) | Event::SequenceStart(..)))
            - i32::from(matches!(event, Event::MappingEnd | Event::SequenceEnd));
    }
}

fn line_fields(yaml: &str) -> Vec<(String, String)> {
    let fields = yaml.lines().filter(|line| !line.starts_with([' ', '\t'])).filter_map(|line| line.split_once(':'));
    fields.map(|(name, value)| (name.trim().to_owned(), value.trim().trim_matches(['"', '\'']).to_owned())).collect()
}

impl Skill {
    pub fn parse(file: &str) -> Result<Self, &'static str> {
        let file = text::clean_file(file);
        let mut lines = file.split_inclusive('\n');
        lines.next().filter(|line| line.trim_end() == "---").ok_or("it does not start with front matter")?;
        let lines: Vec<&str> = lines.collect();
        let end = lines.iter().position(|line| line.trim_end() == "---").ok_or("its front matter does not end")?;
        let yaml = lines[..end].concat();
        let parsed = yaml_fields(&yaml);
        let mut skill = Self {
            body: lines[end + 1..].concat().trim().to_owned(),
            yaml_error: parsed.as_ref().err().cloned(),
            ..Self::default()
        };
        for (name, value) in parsed.unwrap_or_else(|_| line_fields(&yaml)) {
            match name.as_str() {
                "name" => skill.name = value.trim().to_owned(),
                "description" => skill.description = text::one_line(&value),
                _ => skill.other_fields.push(name),
            }
        }
        Ok(skill)
    }

    /// With only a name and a description, quoted so that every harness reads them alike.
    pub fn render(&self) -> String {
        let needs_quotes = self.name.starts_with(|c: char| c.is_ascii_digit())
            || text::among(&self.name, "true false null yes no on off");
        let name = if needs_quotes { format!("\"{}\"", self.name) } else { self.name.clone() };
        format!("---\nname: {name}\ndescription: {}\n---\n\n{}\n", serde_json::json!(self.description), self.body)
    }

    /// The sign that a model ran out of tokens, if there is one.
    pub fn truncation(&self) -> Option<&'static str> {
        if self.body.lines().filter(|line| line.trim_start().starts_with("```")).count() % 2 == 1 {
            return Some("it is truncated: a code fence is left open");
        }
        let dangles =
            self.body.ends_with([':', ',', '(', '[', '{', '→', '：', '，', '（']) || self.body.ends_with("->");
        dangles.then_some("it is truncated: its last line breaks off")
    }
}

pub fn slug(name: &str) -> String {
    let lower = name.to_lowercase();
    let joined =
        lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-");
    Some(text::head(&joined, 60).trim_end_matches('-'))
        .filter(|slug| !slug.is_empty())
        .unwrap_or("untitled-skill")
        .to_owned()
}

fn is_valid_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME
        && name
            .split('-')
            .all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()))
}

/// What keeps a file from being enabled as the skill in `folder`.
pub fn problems(file: &str, folder: &str, max_chars: usize) -> Vec<String> {
    let skill = match Skill::parse(file) {
        Ok(skill) => skill,
        Err(problem) => return vec![problem.to_owned()],
    };
    let length = text::length(file);
    let checks = [
        (
            skill.yaml_error.is_some(),
            format!("its front matter is not valid YAML: {}", skill.yaml_error.as_deref().unwrap_or_default()),
        ),
        (
            !is_valid_name(&skill.name),
            format!("its name must be 1 to {LONGEST_NAME} lower-case letters, digits and single hyphens"),
        ),
        (skill.name != folder, format!("its name must be that of its folder, `{folder}`")),
        (
            !(1..=LONGEST_DESCRIPTION).contains(&text::length(&skill.description)),
            format!("its description must have 1 to {LONGEST_DESCRIPTION} characters"),
        ),
        (skill.body.is_empty(), "it has no instructions".to_owned()),
        (length > max_chars, format!("it has {length} characters; the limit, `skills.maxChars`, is {max_chars}")),
    ];
    checks.into_iter().filter_map(|(fails, problem)| fails.then_some(problem)).collect()
}

/// What a user should look at before enabling a file.
pub fn cautions(file: &str) -> Vec<String> {
    let skill = Skill::parse(file).unwrap_or_default();
    let field = |name: &String| match name.as_str() {
        "allowed-tools" => Some("it pre-approves tools".to_owned()),
        _ => {
            (!text::among(name, FIELDS)).then(|| format!("the field {} is not in the standard", text::quote(name, 40)))
        }
    };
    let code = skill.body.replace('`', "\n");
    let weakens = crate::base::hash::set(crate::trace::safety::weakenings(&code))
        .into_iter()
        .map(|way| format!("it forces, skips or weakens a check: {}", text::quote(&way, 40)));
    let downloads = crate::trace::safety::runs_download(&code).then(|| "it may run downloaded code".to_owned());
    let secret =
        (!redact::secrets(redact::Source::Skill, file).is_empty()).then(|| "it seems to hold a secret".to_owned());
    skill
        .other_fields
        .iter()
        .filter_map(field)
        .chain(skill.truncation().map(str::to_owned))
        .chain(weakens)
        .chain(downloads)
        .chain(secret)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_never_leave_their_folder() {
        assert_eq!(
            ["../x", "Fix  The__Build!", "部署", "a/b"].map(slug),
            ["x", "fix-the-build", "untitled-skill", "a-b"]
        );
    }

    #[test]
    fn an_unquoted_colon_is_read_and_written_back_as_yaml() {
        let skill =
            Skill::parse("\u{feff}---\r\nname: ship\r\ndescription: Use when: releasing\r\n---\r\nSteps.").unwrap();
        assert!(skill.yaml_error.is_some());
        assert_eq!(skill.description, "Use when: releasing");
        assert_eq!(problems(&skill.render(), "ship", 5000), [""; 0]);
    }

    #[test]
    fn nested_fields_and_aliases_are_stepped_over() {
        let skill = Skill::parse(
            "---\nmetadata: &a\n  name: inner\nx: *a\nname: outer\ndescription: >\n  two\n  lines\n---\nb",
        )
        .unwrap();
        assert_eq!((skill.name.as_str(), skill.description.as_str()), ("outer", "two lines"));
    }
}
