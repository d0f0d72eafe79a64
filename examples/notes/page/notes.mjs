const login = /** @type {HTMLFormElement} */ (document.getElementById("login"));
const add = /** @type {HTMLFormElement} */ (document.getElementById("add"));
const problem = /** @type {HTMLElement} */ (document.getElementById("problem"));
const list = /** @type {HTMLElement} */ (document.getElementById("notes"));

/**
 * Gets a path, or posts a form's fields to it. A refusal is shown, and gives null.
 * @param {string} path
 * @param {HTMLFormElement} [form]
 * @returns {Promise<{token?: string, notes?: {text: string}[]} | null>}
 */
async function call(path, form) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}` };
  const post = form && { method: "POST", body: JSON.stringify(Object.fromEntries(new FormData(form))) };
  const response = await fetch(path, { headers, ...post });
  const answer = await response.json();
  problem.textContent = response.ok ? "" : answer.error;
  return response.ok ? answer : null;
}

/** @returns {Promise<void>} */
async function show() {
  const notes = localStorage.getItem("token") ? (await call("/notes"))?.notes : undefined;
  login.hidden = Boolean(notes);
  add.hidden = !notes;
  const items = (notes ?? []).map((note) => Object.assign(document.createElement("li"), { textContent: note.text }));
  list.replaceChildren(...items);
}

login.addEventListener("submit", async (event) => {
  event.preventDefault();
  const token = (await call("/login", login))?.token;
  if (token) {
    localStorage.setItem("token", token);
    await show();
  }
});

add.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await call("/notes", add)) {
    add.reset();
    await show();
  }
});

await show();
