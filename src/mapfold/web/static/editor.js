// The editor of one source.
import { fileButton, h } from "./dom.js";
import * as cm from "./vendor/codemirror.js";

const LARGEST_SOURCE = 1e6;

export class Editor {
  /** `onChange` is given the new text. */
  constructor(name, text, onChange) {
    const extensions = [
      cm.lineNumbers(),
      cm.lintGutter(),
      cm.history(),
      cm.bracketMatching(),
      cm.indentOnInput(),
      cm.indentUnit.of("    "),
      cm.highlightActiveLine(),
      cm.highlightActiveLineGutter(),
      cm.StreamLanguage.define(cm.modes[name.split(".").pop()]),
      cm.syntaxHighlighting(cm.classHighlighter),
      // Ctrl+Enter belongs to the page.
      cm.keymap.of([
        ...cm.defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
        ...cm.historyKeymap,
        cm.indentWithTab,
      ]),
      cm.EditorView.cspNonce.of(document.querySelector('meta[name="style-nonce"]').content),
      cm.EditorView.contentAttributes.of({ "aria-label": name, "aria-describedby": "keys" }),
      cm.EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
    ];
    this.view = new cm.EditorView({ doc: text, extensions });
    const open = fileButton("Open…", (file) => this.#open(file), "slight", {
      "aria-label": `Open a file as ${name}`,
    });
    this.element = h("section.card.source", {}, h("header", {}, h("h2", {}, name), open), this.view.dom);
  }

  replace(text) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
  }

  /** Marks a failure's line, or with no failure clears the mark. */
  mark(failure) {
    const marks = failure
      ? [{ ...this.#span(failure.line), severity: "error", message: failure.message }]
      : [];
    this.view.dispatch(cm.setDiagnostics(this.view.state, marks));
    if (failure) this.view.dispatch({ effects: cm.EditorView.scrollIntoView(marks[0].from) });
  }

  goTo(line) {
    this.view.dispatch({ selection: { anchor: this.#span(line).from }, scrollIntoView: true });
    this.view.focus();
  }

  #span(line) {
    const { doc } = this.view.state;
    const { from, to, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    return { from: from + Math.max(0, text.search(/\S/)), to };
  }

  async #open(file) {
    if (file.size > LARGEST_SOURCE) throw new Error(`${file.name} is too large for a source.`);
    const bytes = await file.arrayBuffer();
    try {
      this.replace(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
    } catch {
      throw new Error(`${file.name} is not UTF-8 text: save it as UTF-8.`);
    }
  }
}
