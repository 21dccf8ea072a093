import { expect, test } from "vitest";
import { objectPath } from "./path.ts";
import { CONFIG_MAPS, NAMESPACES } from "./resources.ts";

test.for(["", ".", "..", "a/b"])("refuses %j as a name or namespace, which would address something else", (text) => {
  expect(() => objectPath(CONFIG_MAPS, { namespace: "shop", name: text })).toThrow("not a name");
  expect(() => objectPath(CONFIG_MAPS, { namespace: text, name: "a" })).toThrow("not a name");
});

test("refuses a namespaced object with no namespace", () => {
  expect(() => objectPath(CONFIG_MAPS, { name: "a" })).toThrow("not a name");
});

test("a name stays one segment of the path", () => {
  expect(objectPath(NAMESPACES, { namespace: "ignored", name: "a: b?c#%2F" })).toBe(
    "/api/v1/namespaces/a%3A%20b%3Fc%23%252F",
  );
});
