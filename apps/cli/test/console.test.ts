// One file runs these, so that they share one browser.
import "./console/journeys.js";
import "./console/signing-in.js";
import "./console/forms.js";
import "./console/every-page.js";
