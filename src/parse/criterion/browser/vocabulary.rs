//! The words of the steps, for the parser, its hints and completion.

/// Each step's first word, and how the step is written.
pub const STEPS: [(&str, &str); 17] = [
    ("open", "open /path"),
    ("reload", "reload"),
    ("back", "back"),
    ("click", "click button \"Save\""),
    ("hover", "hover link \"Help\""),
    ("check", "check \"Remember me\""),
    ("uncheck", "uncheck \"Remember me\""),
    ("press", "press Enter"),
    ("fill", "fill \"Title\" with \"Tea\""),
    ("select", "select \"Blue\" in combobox \"Colour\""),
    ("upload", "upload \"photo.png\" to \"Picture\""),
    ("drag", "drag \"Tea\" to list \"Done\""),
    ("see", "see \"Tea\" in list \"Notes\""),
    ("screenshot", "screenshot saved"),
    ("viewport", "viewport 375x667"),
    ("accept", "accept dialog"),
    ("dismiss", "dismiss dialog"),
];

/// What other tools call a step.
pub const STEP_SYNONYMS: [(&str, &str); 14] = [
    ("visit", "open"),
    ("goto", "open"),
    ("go", "open"),
    ("navigate", "open"),
    ("refresh", "reload"),
    ("tap", "click"),
    ("tick", "check"),
    ("type", "fill"),
    ("enter", "fill"),
    ("choose", "select"),
    ("attach", "upload"),
    ("expect", "see"),
    ("assert", "see"),
    ("wait", "see"),
];

/// The ARIA roles by which Playwright finds elements.
#[rustfmt::skip]
pub const ROLES: [&str; 82] = [
    "alert", "alertdialog", "application", "article", "banner", "blockquote", "button", "caption", "cell", "checkbox",
    "code", "columnheader", "combobox", "complementary", "contentinfo", "definition", "deletion", "dialog", "directory",
    "document", "emphasis", "feed", "figure", "form", "generic", "grid", "gridcell", "group", "heading", "img",
    "insertion", "link", "list", "listbox", "listitem", "log", "main", "marquee", "math", "menu", "menubar", "menuitem",
    "menuitemcheckbox", "menuitemradio", "meter", "navigation", "none", "note", "option", "paragraph", "presentation",
    "progressbar", "radio", "radiogroup", "region", "row", "rowgroup", "rowheader", "scrollbar", "search", "searchbox",
    "separator", "slider", "spinbutton", "status", "strong", "subscript", "superscript", "switch", "tab", "table",
    "tablist", "tabpanel", "term", "textbox", "time", "timer", "toolbar", "tooltip", "tree", "treegrid", "treeitem",
];

/// What HTML and everyday speech call a role.
#[rustfmt::skip]
pub const ROLE_SYNONYMS: [(&str, &str); 16] = [
    ("a", "link"), ("input", "textbox"), ("field", "textbox"), ("textarea", "textbox"), ("image", "img"),
    ("select", "combobox"), ("dropdown", "combobox"), ("li", "listitem"), ("item", "listitem"), ("ul", "list"),
    ("h1", "heading"), ("h2", "heading"), ("nav", "navigation"), ("header", "banner"), ("footer", "contentinfo"),
    ("modal", "dialog"),
];

pub const MODIFIERS: [&str; 5] = ["Alt", "Control", "ControlOrMeta", "Meta", "Shift"];

#[rustfmt::skip]
pub const KEYS: [&str; 28] = [
    "Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Insert", "Home", "End", "PageUp", "PageDown", "ArrowUp",
    "ArrowDown", "ArrowLeft", "ArrowRight", "ContextMenu", "F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "F9", "F10",
    "F11", "F12",
];

/// What keyboards print on a key. These are accepted too.
#[rustfmt::skip]
pub const KEY_SYNONYMS: [(&str, &str); 11] = [
    ("ctrl", "Control"), ("cmd", "Meta"), ("command", "Meta"), ("option", "Alt"), ("esc", "Escape"), ("return", "Enter"),
    ("del", "Delete"), ("up", "ArrowUp"), ("down", "ArrowDown"), ("left", "ArrowLeft"), ("right", "ArrowRight"),
];

pub fn meant_by(word: &str, synonyms: &[(&str, &'static str)]) -> Option<&'static str> {
    synonyms.iter().find(|(other, _)| other.eq_ignore_ascii_case(word)).map(|(_, meant)| *meant)
}
