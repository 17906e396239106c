export { OFF_THE_NETWORK, requireChromium } from "@postern/testkit/chromium";
