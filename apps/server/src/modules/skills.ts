import { SKILL_SCHEMA, SkillJournal, skillLimits } from "@postern/skill-journal";
import { defineModule } from "../module.js";
import { storageModule } from "./storage.js";

/** Skills' files, and the journal of their changes. */
export const skillsModule = defineModule({
  needs: [storageModule],
  limits: skillLimits,
  schemas: [SKILL_SCHEMA],
  async open({ store, home, limits, logger, onClose }) {
    const skills = await SkillJournal.open({ store, home: home.root, limits, logger });
    onClose(() => skills.close());
    return { skills };
  },
});
