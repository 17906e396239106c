export type { FileSystem } from "./disk.js";
export { type AgentSkills, type RevertRequest, SkillJournal, type SkillJournalOptions } from "./journal.js";
export { skillLimits } from "./limits.js";
export { PublishedSkills } from "./published-skills.js";
export { type Revision, SKILL_SCHEMA } from "./revisions.js";
export type { SkillChange } from "./skill-fields.js";
export { readSkill, type SkillContent } from "./skill-file.js";
export type { Skill } from "./skill-folder.js";
