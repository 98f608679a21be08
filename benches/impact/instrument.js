// For record_node.py: rewrites the given source files in place, so that each function reports its calls to
// jest_environment.cjs, and prints the functions as JSON, in the order of their numbers. No line moves.

import fs from "node:fs";
import ts from "typescript-5";

/** @typedef {{ at: number, text: string }} Insertion */

/** @type {{ path: string, line: number, name: string }[]} */
const functions = [];
for (const path of process.argv.slice(2)) instrument(path);
console.log(JSON.stringify(functions));

/** @param {string} path */
function instrument(path) {
  let text = fs.readFileSync(path, "utf8");
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
  const global = /\.[cm]?tsx?$/.test(path) ? "(globalThis as any)" : "globalThis";
  /** @type {Insertion[]} */
  const insertions = [];

  /** @param {ts.Node} node @param {string[]} scope @param {boolean} isNested */
  function visit(node, scope, isNested) {
    const body = bodyOf(node);
    // Like a lambda in Python, a callback inside a function is not sampled. One at the top of a file may be a handler.
    const name = body && (nameOf(node, isNested) ?? (isNested ? undefined : "<anonymous>"));
    if (body && name) {
      const line = file.getLineAndCharacterOfPosition(firstOwnPart(body).getStart()).line + 1;
      insertions.push(...probe(body, `${global}.recordCall(${functions.length})`));
      functions.push({ path, line, name: [...scope, name].join(".") });
    }
    const label = ts.isClassLike(node) ? node.name?.text : name;
    node.forEachChild((child) => visit(child, label ? [...scope, label] : scope, isNested || body !== undefined));
  }

  visit(file, [], false);
  for (const { at, text: inserted } of insertions.sort((left, right) => right.at - left.at)) {
    text = text.slice(0, at) + inserted + text.slice(at);
  }
  fs.writeFileSync(path, text);
}

/** Of a curried function, the innermost body. @param {ts.Node} node @returns {ts.Node | undefined} */
function bodyOf(node) {
  const body = ts.isFunctionLike(node) && "body" in node ? node.body : undefined;
  return body && (bodyOf(body) ?? body);
}

/**
 * The function's own name, or that of what holds it, as in `const list = wrap(() => {})` at the top of a file.
 * @param {ts.Node} node @param {boolean} isNested
 */
function nameOf(node, isNested) {
  if (ts.isConstructorDeclaration(node)) return "constructor";
  if ("name" in node && node.name) return /** @type {ts.Node} */ (node.name).getText();
  let holder = node.parent;
  while (!isNested && ts.isCallExpression(holder)) holder = holder.parent;
  if (ts.isVariableDeclaration(holder) || ts.isPropertyAssignment(holder) || ts.isPropertyDeclaration(holder)) {
    return holder.name.getText();
  }
  const isAssigned = ts.isBinaryExpression(holder) && holder.operatorToken.kind === ts.SyntaxKind.EqualsToken;
  return isAssigned ? /** @type {ts.BinaryExpression} */ (holder).left.getText() : undefined;
}

/** The first statement that defines no inner function, so that its line is the outer one's. @param {ts.Node} body */
function firstOwnPart(body) {
  if (!ts.isBlock(body)) return body;
  /** @param {ts.Statement} statement */
  const definesFunction = (statement) =>
    ts.isFunctionDeclaration(statement) ||
    (ts.isVariableStatement(statement) &&
      statement.declarationList.declarations.some(({ initializer }) => initializer && ts.isFunctionLike(initializer)));
  return body.statements.find((statement) => !definesFunction(statement)) ?? body;
}

/** @param {ts.Node} body @param {string} call @returns {Insertion[]} */
function probe(body, call) {
  if (ts.isBlock(body)) return [{ at: body.getStart() + 1, text: `${call};` }];
  return [
    { at: body.getStart(), text: `(${call}, ` },
    { at: body.getEnd(), text: ")" },
  ];
}
