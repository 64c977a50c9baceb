// The parts of CodeMirror that the page uses. `npm ci && npm run build` bundles them into the package.
export { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
export {
  StreamLanguage,
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
export { lintGutter, setDiagnostics } from "@codemirror/lint";
export { EditorState } from "@codemirror/state";
export {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
} from "@codemirror/view";
export { classHighlighter } from "@lezer/highlight";

import { c, cpp, java } from "@codemirror/legacy-modes/mode/clike";
import { go } from "@codemirror/legacy-modes/mode/go";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { sml } from "@codemirror/legacy-modes/mode/mllike";
import { pig } from "@codemirror/legacy-modes/mode/pig";
import { python } from "@codemirror/legacy-modes/mode/python";
import { scheme } from "@codemirror/legacy-modes/mode/scheme";
import { hive } from "@codemirror/legacy-modes/mode/sql";

// By the suffix of a source's name.
export const modes = { c, cpp, go, hql: hive, java, lua, pig, py: python, scm: scheme, sml };
