//! Tells what a program printed after a line was typed from what was there before, and from the line's echo.

use super::output::{trim_line, without_colour};

/// Who shows what is typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Echo {
    ByTerminal,
    /// A line editor may show it, or a mask for it.
    ByProgram,
    /// Nobody does, so the text is output if it shows up.
    Off,
}

/// The screen at the moment at which a line was typed.
#[derive(Debug)]
pub struct Typed {
    pub screen: String,
    pub text: String,
    pub echo: Echo,
}

impl Typed {
    /// The screen from the first place at which it has changed since.
    pub fn news_in(&self, screen: &str) -> String {
        let (before, now) = (without_colour(&self.screen), without_colour(screen));
        let [before, now] = [&before, &now].map(|text| text.split('\n').map(trim_line).collect::<Vec<_>>());
        let same = before.iter().zip(&now).take_while(|(before, now)| before == now).count();
        let mut news = now[same..].to_vec();
        if let Some(added) = before.get(same).zip(news.first()).and_then(|(old, new)| new.strip_prefix(old)) {
            let is_prompt = same + 1 == before.len();
            match self.after_echo(added).or(is_prompt.then_some(added)) {
                Some("") => drop(news.remove(0)),
                // The space that ends a prompt was trimmed from it.
                Some(rest) if !before[same].is_empty() => news[0] = rest.trim_start(),
                Some(rest) => news[0] = rest,
                None => {}
            }
        }
        news.join("\n")
    }

    fn after_echo<'a>(&self, added: &'a str) -> Option<&'a str> {
        let is_mask = |c: char| matches!(c, '*' | '•' | '●');
        // A tab shows as spaces, and another control key as `^C` or not at all.
        let skip = |rest: &'a str, key: char| match key {
            _ if key.is_whitespace() => Some(rest),
            '\0'..' ' => {
                Some(rest.trim_start().strip_prefix(&format!("^{}", (key as u8 + 64) as char)).unwrap_or(rest))
            }
            _ => rest.trim_start().strip_prefix(key),
        };
        match self.echo {
            Echo::Off => None,
            Echo::ByProgram if added.trim_start().chars().map(is_mask).eq(self.text.chars().map(|_| true)) => Some(""),
            Echo::ByProgram => self.text.chars().try_fold(added, skip).filter(|rest| rest.is_empty()),
            Echo::ByTerminal => self.text.chars().try_fold(added, skip),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn news(before: &str, text: &str, echo: Echo, now: &str) -> String {
        Typed { screen: before.to_owned(), text: text.to_owned(), echo }.news_in(now)
    }

    #[test]
    fn the_echo_is_left_out_once() {
        assert_eq!(news("Hi\nName? ", "Ada", Echo::ByTerminal, "Hi\nName? Ada\nAda\n"), "Ada\n");
        assert_eq!(news("", "a\tb", Echo::ByTerminal, "a       b\n\n  ok"), "\n  ok");
        assert_eq!(news("Name?\n", "", Echo::ByTerminal, "Name?\n\nnobody"), "nobody");
        assert_eq!(news(">>> ", "1 + 1", Echo::ByProgram, "\x1b[1m>>> \x1b[m1 + 1\n2\n>>> "), "2\n>>>");
        assert_eq!(news("PIN: ", "123", Echo::ByProgram, "PIN: ***\nok"), "ok");
    }

    #[test]
    fn what_is_no_echo_is_output() {
        assert_eq!(news("PIN: ", "123", Echo::Off, "PIN: \nok"), "ok");
        assert_eq!(news("PIN: ", "123", Echo::Off, "PIN: 123\n"), "123\n");
        assert_eq!(news("Go? ", "y", Echo::ByProgram, "Go? yes, going"), "yes, going");
        assert_eq!(news("Hi\n? Name: ", "Ada", Echo::ByProgram, "Hi\n✔ Name: Ada\nok"), "✔ Name: Ada\nok");
        assert_eq!(news("a\nb\n:", "q", Echo::ByProgram, "a"), "");
    }
}
