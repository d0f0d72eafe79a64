//! The setup that gives an imported test the folders, variables and shell options that it had.

use super::document::Tool;
use crate::model::text::quote;

pub struct Surroundings {
    pub tool: Tool,
    /// Whether the file is in cram's format, as one for scrut may be too.
    pub is_cram_file: bool,
    pub file_name: String,
    /// Shell text that sets `TESTDIR`.
    pub finds_folder: String,
    pub shell: String,
    pub shell_options: Option<String>,
    /// The locale and the time zone are left as they are.
    pub keeps_environment: bool,
}

/// Tests match their folder with globs such as `*/cramtests-*`.
pub fn folder_name(tool: Tool) -> &'static str {
    match tool {
        Tool::Cram => "cramtests-0",
        Tool::Prysk => "prysk-tests-0",
        Tool::Scrut => "execution",
    }
}

impl Surroundings {
    pub fn script(&self) -> String {
        let (name, shell, top) = (quote(&self.file_name), quote(&self.shell), folder_name(self.tool));
        let mut lines = vec![
            format!("# The folders, variables and shell options that {} gives a test.", self.tool.name()),
            self.finds_folder.clone(),
            format!("export TESTDIR TESTFILE={name} TESTSHELL={shell}"),
        ];
        lines.push(match self.tool {
            Tool::Cram => format!("export CRAMTMP=$SPECRUN_TMP/{top}\nexport TMPDIR=$CRAMTMP/tmp"),
            Tool::Prysk => format!("export PRYSK_TEMP=$SPECRUN_TMP/{top}\nexport TMPDIR=$PRYSK_TEMP/tmp"),
            Tool::Scrut if self.is_cram_file => {
                format!("export CRAMTMP=$SPECRUN_TMP/{top}\nexport TMPDIR=$CRAMTMP/__tmp")
            }
            Tool::Scrut => format!("export TMPDIR=$SPECRUN_TMP/{top}/__tmp"),
        });
        lines.extend(self.is_cram_file.then(|| "export TMP=$TMPDIR TEMP=$TMPDIR".to_owned()));
        if !self.keeps_environment {
            lines.push("export LANG=C LC_ALL=C LANGUAGE=C TZ=GMT COLUMNS=80 CDPATH= GREP_OPTIONS=".to_owned());
        }
        lines.push("unset NO_COLOR RUST_BACKTRACE".to_owned());
        lines.push("mkdir -p \"$TMPDIR\" \"${TMPDIR%/*}/$TESTFILE\"\ncd \"${TMPDIR%/*}/$TESTFILE\"".to_owned());
        lines.push(if self.shell.ends_with("bash") {
            "shopt -s expand_aliases".to_owned()
        } else {
            "shopt -s expand_aliases xpg_echo # as in sh, echo reads \\n and \\t".to_owned()
        });
        lines.join("\n")
    }

    /// What a setup cannot leave behind.
    pub fn first_commands(&self) -> impl Iterator<Item = String> {
        let options = self.shell_options.iter().map(|options| format!("set {options}"));
        std::iter::once("exec < <(:) # stdin is an empty pipe".to_owned()).chain(options)
    }
}
