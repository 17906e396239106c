export { type BackupOptions, backUp } from "./backup.js";
export type { ConfigChange } from "./config/changes.js";
export { type ConfigCheck, type ConfigFault, checkDocument } from "./config/check-document.js";
export {
  type ConfigDocument,
  documentOf,
  readDocument,
  type VariableUse,
  variableUsesIn,
} from "./config/config-document.js";
export { databaseSchema, parseDocument, readConfigFile } from "./config/config-file.js";
export { fileSchemaOf } from "./config/json-schema.js";
export type { Conventions } from "./config/normal-form.js";
export { changesTo, exportSetUp, type SetUp, withFragments } from "./config/set-up.js";
export { SettingText } from "./config/setting-text.js";
export { UnsetVariableError } from "./config/unset-variables.js";
export type { ExportedVariable } from "./config/write-toml.js";
export { databaseFault } from "./damage.js";
export { copyDatabase, databaseUrlOf, openDatabase } from "./database.js";
export { explainCorruption, lockHome, noteUsed } from "./home-state.js";
export { byShortPath, type Home, homeAt } from "./layout.js";
export { type RestoreOptions, restore } from "./restore.js";
export type { RestoredKeys } from "./restored-keys.js";
export type { StateOpener, StoredState } from "./stored-state.js";
