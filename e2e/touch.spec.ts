import { testWithDriver as test } from "./user-flows/driver";
import { USER_FLOWS } from "./user-flows/flows";

test.use({ viewport: { width: 810, height: 1080 }, hasTouch: true, isMobile: true });

for (const [name, runFlow] of Object.entries(USER_FLOWS)) {
  test(`on a tablet, ${name}`, ({ driver }) => runFlow(driver));
}
