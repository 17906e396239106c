import { afterAll, describe } from "vitest";
import { closeBrowser } from "../support/chromium.js";

// One file runs these, so that they share one browser. `-t "^forms "` runs one of them.
describe("common-parts", () => import("./common-parts.js"));
describe("consent", () => import("./consent.js"));
if (process.env.POSTERN_TEST_ALL) {
  describe("journeys", () => import("./journeys.js"));
  describe("operate", () => import("./operate.js"));
  describe("signing-in", () => import("./signing-in.js"));
  describe("forms", () => import("./forms.js"));
  describe("access", () => import("./access.js"));
  describe("catalogue", () => import("./catalogue.js"));
  describe("agents", () => import("./agents.js"));
  describe("declared", () => import("./declared.js"));
  describe("every-page", () => import("./every-page.js"));
}

afterAll(closeBrowser);
