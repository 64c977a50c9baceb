// What is in the form. The browser keeps it, with the sources of each language that was tried.

const VERSE = `the river runs to the sea
the sea sends up the rain
the rain runs to the river`;

export class Draft {
  name = "";
  language = "python";
  sort = "alphabetic";
  sources = {};
  input = { kind: "text", text: VERSE };
  /** The id of the saved job that Save would replace. */
  savedAs = null;
  #key;

  constructor(session) {
    this.#key = `mapfold draft of ${session.role} ${session.name}`;
    try {
      Object.assign(this, JSON.parse(localStorage.getItem(this.#key)));
    } catch {
      // The form works without storage.
    }
    for (const { id, sources } of session.languages) this.sources[id] ??= { ...sources };
  }

  change(fields = {}) {
    Object.assign(this, fields);
    try {
      localStorage.setItem(this.#key, JSON.stringify(this));
    } catch {
      // As above.
    }
  }

  load({ id, state, form }) {
    const kind = Object.keys(form.input).find((each) => form.input[each] !== null);
    this.sources[form.language] = form.sources;
    const input = { ...this.input, kind, [kind]: form.input[kind] };
    this.change({
      name: form.name,
      language: form.language,
      sort: form.sort,
      input,
      savedAs: state === "saved" ? id : null,
    });
  }

  /** As the API takes it. */
  form() {
    const { name, language, sort, input } = this;
    if (input[input.kind] == null) throw new Error("Choose an input first.");
    return {
      name,
      language,
      sort,
      sources: this.sources[language],
      input: { [input.kind]: input[input.kind] },
    };
  }
}
