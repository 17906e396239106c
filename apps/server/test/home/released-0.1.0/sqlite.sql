CREATE TABLE "schema_versions" ("owner" text primary key, "version" integer not null);
INSERT INTO "schema_versions" VALUES
  ('credentials',1),
  ('audit',3),
  ('scopes',1),
  ('browser-sessions',1),
  ('approvals',1),
  ('credential-providers',1),
  ('accounts',1),
  ('toolkits',2),
  ('virtual-servers',1),
  ('mcp-manager',1),
  ('skill-journal',1),
  ('agents',1),
  ('eval',3);
CREATE TABLE "secret_key" ("fingerprint" text not null, constraint "secret_key_key" primary key ("fingerprint"));
INSERT INTO "secret_key" VALUES
  ('b0e5caefe4b63f1c430cef92a5c194565f9160a5e79265fb24a9bf3b14714546');
CREATE TABLE "audit_events" ("id" integer primary key not null, "at" bigint not null, "category" text not null, "name" text not null, "server" text, "actor_id" text, "actor" text, "agent" text, "source" text not null, "status" text not null, "duration_ms" double precision, "detail" text, "context" text, "arguments" text);
INSERT INTO "audit_events" VALUES
  (1,1799143750420,'admin','tasks.import',NULL,'operator','(operator)',NULL,'library','ok',6.663,NULL,NULL,'{"name":"set","file":"[redacted]"}'),
  (2,1799143750431,'admin','keys.create',NULL,'operator','(operator)',NULL,'library','ok',3.85,NULL,NULL,'{"name":"bot","scopes":["tools:call"],"tools":["*"],"roles":["finance"]}'),
  (3,1799143750435,'admin','keys.create',NULL,'operator','(operator)',NULL,'library','ok',1.255,NULL,NULL,'{"name":"admin","scopes":["admin"],"tools":[]}'),
  (4,1799143750439,'admin','keys.create',NULL,'operator','(operator)',NULL,'library','ok',2.119,NULL,NULL,'{"name":"narrow","scopes":["tools:call"],"tools":["look"],"rate_limit":"100/m","expires":"30d"}'),
  (5,1799143750442,'admin','keys.create',NULL,'operator','(operator)',NULL,'library','ok',1.273,NULL,NULL,'{"name":"ada-laptop","scopes":["tools:call"],"tools":["*"],"user":"ada"}'),
  (6,1799143750443,'admin','keys.create',NULL,'operator','(operator)',NULL,'library','ok',1.418,NULL,NULL,'{"name":"tainted","scopes":["tools:call"],"tools":["*"],"approval":"tainted"}'),
  (7,1799143750445,'admin','keys.create',NULL,'operator','(operator)',NULL,'library','ok',1.122,NULL,NULL,'{"name":"ruled","scopes":["tools:call"],"tools":["*"]}'),
  (8,1799143750447,'admin','keys.create',NULL,'operator','(operator)',NULL,'library','ok',0.955,NULL,NULL,'{"name":"revoked","scopes":["tools:call"],"tools":["*"]}'),
  (9,1799143750448,'admin','keys.create',NULL,'operator','(operator)',NULL,'library','ok',0.934,NULL,NULL,'{"name":"rotated","scopes":["tools:call"],"tools":["*"]}'),
  (10,1799143750450,'admin','keys.revoke',NULL,'operator','(operator)',NULL,'library','ok',3.046,NULL,NULL,'{"name":"revoked"}'),
  (11,1799143750454,'admin','keys.rotate',NULL,'operator','(operator)',NULL,'library','ok',1.778,NULL,NULL,'{"name":"rotated"}'),
  (12,1799143750460,'admin','servers.add',NULL,'operator','(operator)',NULL,'library','ok',102.137,NULL,NULL,'{"name":"notes","command":"node","args":"[redacted]","env":"[redacted]","dangerous_tools":["write"]}'),
  (13,1799143750563,'admin','servers.switch-tools',NULL,'operator','(operator)',NULL,'library','ok',6.84,NULL,NULL,'{"id":"notes","disabled":["purge"]}'),
  (14,1799143750570,'admin','servers.add',NULL,'operator','(operator)',NULL,'library','ok',5.103,NULL,NULL,'{"name":"paused","url":"[redacted]","enabled":false}'),
  (15,1799143750576,'admin','servers.add',NULL,'operator','(operator)',NULL,'library','ok',108.336,NULL,NULL,'{"name":"crm","url":"[redacted]"}'),
  (16,1799143750686,'admin','servers.login',NULL,'operator','(operator)',NULL,'library','ok',91.552,NULL,NULL,'{"id":"crm"}'),
  (17,1799143750906,'auth','connect','crm',NULL,NULL,NULL,'rest','ok',NULL,'the shared login',NULL,NULL),
  (18,1799143751025,'tool_call','mcp__crm__whoami','crm','526475e4-be18-41bd-a85d-fa785d47efb4','bot',NULL,'rest','ok',21.151,NULL,NULL,'{}'),
  (19,1799143751048,'admin','credentials.create',NULL,'operator','(operator)',NULL,'library','ok',5.924,NULL,NULL,'{"name":"billing","type":"bearer","hosts":["127.0.0.1"],"value":"[redacted]"}'),
  (20,1799143751055,'admin','toolkits.create',NULL,'operator','(operator)',NULL,'library','ok',2.407,NULL,NULL,'{"name":"billing"}'),
  (21,1799143751059,'admin','tools.register',NULL,'operator','(operator)',NULL,'library','ok',54.693,NULL,NULL,'{"name":"invoice","toolkit_id":"billing","function_name":"[redacted]","credential_provider_name":"[redacted]","allowed_roles":["finance"]}'),
  (22,1799143751126,'admin','tools.register',NULL,'operator','(operator)',NULL,'library','ok',4.473,NULL,NULL,'{"name":"retired","toolkit_id":"billing","function_name":"[redacted]","is_active":false}'),
  (23,1799143751132,'admin','tools.register',NULL,'operator','(operator)',NULL,'library','ok',3.915,NULL,NULL,'{"name":"vat","toolkit_id":"billing","function_name":"[redacted]"}'),
  (24,1799143751136,'admin','toolkits.create',NULL,'operator','(operator)',NULL,'library','ok',1.964,NULL,NULL,'{"name":"mail","credentials":"[redacted]"}'),
  (25,1799143751138,'admin','credentials.create',NULL,'operator','(operator)',NULL,'library','ok',1.45,NULL,NULL,'{"name":"mail","type":"bearer","hosts":["127.0.0.1"],"value":"[redacted]"}'),
  (26,1799143751140,'admin','tools.register',NULL,'operator','(operator)',NULL,'library','ok',4.684,NULL,NULL,'{"name":"inbox","toolkit_id":"mail","function_name":"[redacted]","credential_provider_name":"[redacted]"}'),
  (27,1799143751146,'admin','connections.connect',NULL,'operator','(operator)',NULL,'library','ok',2.099,NULL,NULL,'{"target":"@mail","user":"ada","token":"[redacted]"}'),
  (28,1799143751148,'auth','connect','@mail',NULL,NULL,NULL,'rest','ok',NULL,'the account of ada',NULL,NULL),
  (29,1799143751149,'admin','toolkits.import-openapi',NULL,'operator','(operator)',NULL,'library','ok',43.189,NULL,NULL,'{"file":"[redacted]"}'),
  (30,1799143751194,'admin','virtual-servers.create',NULL,'operator','(operator)',NULL,'library','ok',2.918,NULL,NULL,'{"name":"finance","toolkits":["billing"],"servers":["notes"]}'),
  (31,1799143751198,'admin','rules.add',NULL,'operator','(operator)',NULL,'library','ok',2.845,NULL,NULL,'{"caller":"ruled","tools":["wipe"]}'),
  (32,1799143751203,'admin','skills.create',NULL,'operator','(operator)','default','library','ok',19.303,NULL,NULL,'{"agent":"default","name":"brief","body":"Be brief."}'),
  (33,1799143751224,'admin','skills.update',NULL,'operator','(operator)','default','library','ok',11.181,NULL,NULL,'{"agent":"default","name":"brief","body":"Be very brief."}'),
  (34,1799143751235,'admin','skills.create',NULL,'operator','(operator)','default','library','ok',8.19,NULL,NULL,'{"agent":"default","name":"gone","body":"Was deleted."}'),
  (35,1799143751245,'admin','skills.delete',NULL,'operator','(operator)','default','library','ok',6.333,NULL,NULL,'{"agent":"default","name":"gone"}'),
  (36,1799143751252,'admin','kv.set',NULL,'operator','(operator)','default','library','ok',2.846,NULL,NULL,'{"agent":"default","key":"odd","value":"[redacted]"}'),
  (37,1799143751257,'admin','schedules.create',NULL,'operator','(operator)',NULL,'library','ok',16.543,NULL,NULL,'{"name":"report","schedule":"0 7 1 7 *","timezone":"Europe/Paris","message":"Report.","channel":"ops"}'),
  (38,1799143751275,'admin','schedules.run',NULL,'operator','(operator)',NULL,'library','ok',4.219,NULL,NULL,'{"name":"report"}'),
  (39,1799143751337,'llm','incumbent','openai','agent:default','agent:default','default','schedule','ok',50.929,'round 1: 100 tokens in (0 cached), 10 out, $0.00012','conversation=conv_ebd8e465af797bbe schedule=report run=run_3c5fbf88dcf4e032 by=(operator)',NULL),
  (40,1799143751342,'schedule','report',NULL,'operator','(operator)','default','schedule','ok',65.0,'run=run_3c5fbf88dcf4e032 conversation=conv_ebd8e465af797bbe: completed after 0 rounds of tool calls; $0.00012',NULL,NULL),
  (41,1799143751367,'admin','chat',NULL,'operator','(operator)',NULL,'library','ok',35.355,NULL,NULL,'{"message":"[redacted]"}'),
  (42,1799143751384,'llm','incumbent','openai','agent:default','agent:default','default','agent','ok',12.855,'round 1: 100 tokens in (0 cached), 10 out, $0.00012; called look','conversation=conv_74aec47bc01c980e by=(operator)',NULL),
  (43,1799143751387,'tool_call','look',NULL,'agent:default','agent:default','default','agent','ok',0.849,NULL,'conversation=conv_74aec47bc01c980e by=(operator)','{"at":"logs"}'),
  (44,1799143751401,'llm','incumbent','openai','agent:default','agent:default','default','agent','ok',12.916,'round 2: 100 tokens in (0 cached), 10 out, $0.00012','conversation=conv_74aec47bc01c980e by=(operator)',NULL),
  (45,1799143751406,'admin','eval.run',NULL,'operator','(operator)',NULL,'library','ok',10.369,NULL,NULL,'{"task_set":"set","candidates":["rival"],"k":1}'),
  (46,1799143751436,'llm','rival','openai','agent:default','agent:default','default','eval','ok',17.528,'round 1: 100 tokens in (0 cached), 10 out, $0.00012','run=eval-1 by=(operator)',NULL),
  (47,1799143751447,'llm','incumbent','openai','agent:default','agent:default','default','eval','ok',27.608,'round 1: 100 tokens in (0 cached), 10 out, $0.00012','run=eval-1 by=(operator)',NULL),
  (48,1799143751455,'admin','keys.create',NULL,'operator','(operator)',NULL,'library','ok',1.9,NULL,NULL,'{"name":"key-9","scopes":["admin"],"tools":[]}'),
  (49,1799143751932,'admin','eval.verdict',NULL,'5359e960-a252-4543-94a2-791b905f4d8a','key-9',NULL,'mcp','ok',15.702,NULL,NULL,'{"item_id":69916511017457,"winner":"a","dimensions":{"length":"a"}}'),
  (50,1799143751991,'admin','eval.verdict',NULL,'5359e960-a252-4543-94a2-791b905f4d8a','key-9',NULL,'mcp','ok',2.649,NULL,NULL,'{"item_id":169835688585848,"winner":"b","dimensions":{"length":"b"}}'),
  (51,1799143752008,'tool_call','wipe',NULL,'526475e4-be18-41bd-a85d-fa785d47efb4','bot',NULL,'rest','held',6.658,'wipe has not run: it needs approval, because the tool is marked as dangerous. Ask a person to run: postern approvals approve apr_054d11d99af8
or to open: http://127.0.0.1:33643/#/approvals/apr_054d11d99af8
Once it is approved, repeat the same call with the same arguments.',NULL,'{"what":"pending"}'),
  (52,1799143752022,'tool_call','wipe',NULL,'526475e4-be18-41bd-a85d-fa785d47efb4','bot',NULL,'rest','held',4.556,'wipe has not run: it needs approval, because the tool is marked as dangerous. Ask a person to run: postern approvals approve apr_92f71084239a
or to open: http://127.0.0.1:33643/#/approvals/apr_92f71084239a
Once it is approved, repeat the same call with the same arguments.',NULL,'{"what":"approved"}'),
  (53,1799143752033,'tool_call','wipe',NULL,'526475e4-be18-41bd-a85d-fa785d47efb4','bot',NULL,'rest','held',3.939,'wipe has not run: it needs approval, because the tool is marked as dangerous. Ask a person to run: postern approvals approve apr_5e67988d33a0
or to open: http://127.0.0.1:33643/#/approvals/apr_5e67988d33a0
Once it is approved, repeat the same call with the same arguments.',NULL,'{"what":"denied"}'),
  (54,1799143752036,'admin','approvals.approve',NULL,'operator','(operator)',NULL,'library','ok',4.279,NULL,NULL,'{"id":"apr_92f71084239a"}'),
  (55,1799143752037,'approval','wipe',NULL,'operator','(operator)',NULL,'library','ok',NULL,'approved apr_92f71084239a for bot',NULL,NULL),
  (56,1799143752041,'admin','approvals.deny',NULL,'operator','(operator)',NULL,'library','ok',2.159,NULL,NULL,'{"id":"apr_5e67988d33a0","reason":"Not today"}'),
  (57,1799143752042,'approval','wipe',NULL,'operator','(operator)',NULL,'library','denied',NULL,'denied apr_5e67988d33a0 for bot: Not today',NULL,NULL),
  (58,1799143752049,'tool_call','browse',NULL,'c92a8859-7222-4236-9129-f0e7893614c7','tainted',NULL,'rest','ok',0.859,NULL,NULL,'{}'),
  (59,1799143752058,'auth','sign_in',NULL,'e6b4fa83-7f17-4563-a007-00be083ba719','admin',NULL,'rest','ok',NULL,'to the console',NULL,NULL),
  (60,1799143752061,'admin','keys.create',NULL,'operator','(operator)',NULL,'library','ok',2.985,NULL,NULL,'{"name":"session","scopes":["tools:call"],"tools":["*"]}'),
  (61,1799143752152,'admin','servers.disable',NULL,'operator','(operator)',NULL,'library','ok',6.956,NULL,NULL,'{"id":"crm"}'),
  (62,1799143752160,'admin','panic',NULL,'operator','(operator)',NULL,'library','ok',2.764,NULL,NULL,'{}');
CREATE TABLE "audit_blocks" ("block" integer primary key not null, "first_at" bigint not null, "last_at" bigint not null);
CREATE TABLE "audit_counts" ("block" integer not null, "dimension" text not null, "value" text not null, "source" text not null, "count" integer not null, "places" text);
CREATE TABLE "audit_text" ("block" integer not null, "slice" integer not null, "cells" integer not null, "bits" text not null);
CREATE TABLE "audit_tallies" ("block" integer primary key not null, "tallies" text not null);
CREATE TABLE "api_keys" ("id" text not null, "name" text not null, "hash" text not null, "hint" text not null, "access" text not null, "created_at" bigint not null, "expires_at" bigint, "last_used_at" bigint, "revoked_at" bigint, constraint "api_keys_key" primary key ("id"), constraint "api_keys_hash" unique ("hash"));
INSERT INTO "api_keys" VALUES
  ('526475e4-be18-41bd-a85d-fa785d47efb4','bot','38b7e2cd84de4782dcc85c887c1f599253a151abcc07afbb9a089e1896c42051','pst_LhpFIb','{"scopes":["tools:call"],"tools":["*"],"roles":["finance"],"approval":"dangerous"}',1799143750432,NULL,1799143752027,NULL),
  ('e6b4fa83-7f17-4563-a007-00be083ba719','admin','a2b53f68efbb6a3c9b20222eda44b15004d388cbea6ebf1835567d5e1fb1738a','pst_B_G3LQ','{"scopes":["admin"],"tools":[],"roles":[],"approval":"dangerous"}',1799143750435,NULL,1799143752058,NULL),
  ('6e376564-4f86-45a1-ac09-36a16959e3e7','narrow','1b982e5e160ea35c411d6c90de72982c6faff1635ddc9423460f27a582701ca4','pst_6uZbfH','{"scopes":["tools:call"],"tools":["look"],"roles":[],"approval":"dangerous","rateLimit":{"calls":100,"perMs":60000}}',1799143750439,1801735750439,NULL,NULL),
  ('38a67a22-2948-4b19-b078-8acce15401a1','ada-laptop','b2989d2ab9dbf1dbac0735191ad465ec7b88ff10c30e6a6be2d1eb1384017fa7','pst_qykhdr','{"scopes":["tools:call"],"tools":["*"],"roles":[],"approval":"dangerous","user":"ada"}',1799143750442,NULL,NULL,NULL),
  ('c92a8859-7222-4236-9129-f0e7893614c7','tainted','135b18192db1ded3b7acfb9e5a2f9d6e99e204fd4f5264c2c3b597e3c78dec48','pst_OWKGeA','{"scopes":["tools:call"],"tools":["*"],"roles":[],"approval":"tainted"}',1799143750444,NULL,1799143752046,NULL),
  ('91ece36c-737f-4c0e-874a-bfbefbc870b1','ruled','7fb1e8973eea3caccf86d4d36f84632d78908c19d5fc91ba3824f20ed284b568','pst_txcquO','{"scopes":["tools:call"],"tools":["*"],"roles":[],"approval":"dangerous"}',1799143750445,NULL,NULL,NULL),
  ('73454e09-6023-4cd7-b7be-90dcfed07a46','revoked','d95ed5d55ede335a97f2f7bca09e22210bcd6189fc447deb425fea5775b56de8','pst_47sE66','{"scopes":["tools:call"],"tools":["*"],"roles":[],"approval":"dangerous"}',1799143750447,NULL,NULL,1799143750451),
  ('7d6d5f6a-6ca6-402a-b955-b5081d2fdf60','rotated','32f6fbea29c33e155fe8099823bdb41aae2ffc600e34d730ce62d164f63bf966','pst_cRTa3J','{"scopes":["tools:call"],"tools":["*"],"roles":[],"approval":"dangerous"}',1799143750448,NULL,NULL,NULL),
  ('5359e960-a252-4543-94a2-791b905f4d8a','key-9','26a343f0305437682530d097caffb67cbaac48859ecfa79d0f57a193804ec5a3','pst_AYTkj5','{"scopes":["admin"],"tools":[],"roles":[],"approval":"dangerous"}',1799143751455,NULL,1799143751990,NULL),
  ('fa08e6ad-38d5-4b42-9ec3-77923ada2eb2','session','879d92199cc17ac22a2d5b588483c18072e973877cb087ac0be62760490850ee','pst_UadzlM','{"scopes":["tools:call"],"tools":["*"],"roles":[],"approval":"dangerous"}',1799143752062,NULL,1799143752075,NULL);
CREATE TABLE "browser_sessions" ("hash" text not null, "footing" text not null, "expires_at" bigint not null, constraint "browser_sessions_key" primary key ("hash"));
INSERT INTO "browser_sessions" VALUES
  ('488c31712b22af912de51f5fae35907e9e7e35ea3853c29f6ad79d95f87b7bfa','{"keyHash":"a2b53f68efbb6a3c9b20222eda44b15004d388cbea6ebf1835567d5e1fb1738a"}',1799186952056);
CREATE TABLE "approvals" ("id" text not null, "fingerprint" text not null, "status" text not null, "caller_id" text not null, "caller" text not null, "caused_by" text not null, "source" text not null, "tool" text not null, "effects" text not null, "held_because" text not null, "server" text, "created_at" bigint not null, "expires_at" bigint not null, "decided_by" text, "decided_at" bigint, "reason" text, "sealed_arguments" text not null, constraint "approvals_key" primary key ("id"));
INSERT INTO "approvals" VALUES
  ('apr_054d11d99af8','7c0fd439ff7fd03625d8068455923626742663c8450b68f874ee0047e11dcf4d','pending','526475e4-be18-41bd-a85d-fa785d47efb4','bot','["526475e4-be18-41bd-a85d-fa785d47efb4"]','rest','wipe','["write"]','the tool is marked as dangerous',NULL,1799143752003,1799147352003,NULL,NULL,NULL,'01LkMgCvYVsoqct9bqzjRg8MsGgMtm63N7Zo9YyfmuKdFlD9xcTYJCI6gno0A+YQFTiQ3g==:approval apr_054d11d99af8'),
  ('apr_92f71084239a','b90234ce5a6957a5eee993d8dd2b228041d0573d50e05205f4b2cba21cadbe02','approved','526475e4-be18-41bd-a85d-fa785d47efb4','bot','["526475e4-be18-41bd-a85d-fa785d47efb4"]','rest','wipe','["write"]','the tool is marked as dangerous',NULL,1799143752018,1799147352037,'(operator)',1799143752037,NULL,'vUeC8QklZaG/AsA/A0oq2UAeiiScbyrfqnrZ6yGwv8g8bbasCBca8vRZxx0JlPvylVcOIIY=:approval apr_92f71084239a'),
  ('apr_5e67988d33a0','bc937f1321dfde770ed990d512d8daad902158786948a775619bfc60bd7835f9','denied','526475e4-be18-41bd-a85d-fa785d47efb4','bot','["526475e4-be18-41bd-a85d-fa785d47efb4"]','rest','wipe','["write"]','the tool is marked as dangerous',NULL,1799143752029,1799147352042,'(operator)',1799143752042,'Not today','TSvSVeiIVHYUizI7NIUc+yR/xWNmHLBWbPDgDs6uvrn456QjXG5kdIXjgmu8+niFxJlB:approval apr_5e67988d33a0');
CREATE TABLE "approval_rules" ("id" text not null, "caller" text not null, "tools" text not null, "expires_at" bigint, constraint "approval_rules_key" primary key ("id"));
INSERT INTO "approval_rules" VALUES
  ('rule_cd5e78c4','ruled','["wipe"]',NULL);
CREATE TABLE "untrusted_marks" ("holder" text not null, "marked_at" bigint not null, "tool" text not null, constraint "untrusted_marks_key" primary key ("holder"));
INSERT INTO "untrusted_marks" VALUES
  ('c92a8859-7222-4236-9129-f0e7893614c7',1799143752049,'browse');
CREATE TABLE "emergency_stop" ("id" integer primary key not null, "stopped_at" bigint not null, "stopped_by" text not null, "reason" text);
INSERT INTO "emergency_stop" VALUES
  (1,1799143752162,'(operator)',NULL);
CREATE TABLE "tool_pins" ("server" text not null, "sealed_pin" text not null, constraint "tool_pins_key" primary key ("server"));
INSERT INTO "tool_pins" VALUES
  ('notes','UOQ/HMeTFDKIGZo6HNFyUpgfl3sDLxQbzEVjVI/3lW+yiV5KqDxSL792YFj8XID8NRrZnFTL0El5EE7WX+qVr5Z8rABobU/ymim8c4lmjyR1DtB6M/8vHzP7ne9y6q4MVyYdsIWr8Aj+L/VnBvX7yeBI3ht6dU1d5DIMpHvoi8fRWyfNmXJeyKkfm0mxym6qiSuN5q7DOvQL6I8CPp7z8ZqUy/+B3/oVXYbsAe8LSH4efxeKM8KiySMKm/JmwzzGuO2u8zw7VoycHn3UshmWz/GALs6cI7qonNgKhxzvCVRiE45xkeLeJ9TPOGHc5yrb5T/GEYiYmPueIhrE7Fz+XWrOL09JV7PyEV3g1eYuRBQX1rGq2pM3H1fcVsdaEgEtscgzlWbSY5DWyciSsR6erV3aRDCNqkAFnn0oVNoBba804+n3LhB7lnwTuB+4bU0qdvAcauWHPquoaJkkJg==:the pins of notes'),
  ('crm','tcVIUK+i1i4q24y/xalxLsp1ElhvD1JbMPVDhF/BuhH0c9TCAPYMo+Vo9GoVUN5GpwI+O1RHS0hzfi7OEZPpgnDMsgZ7oXJqVpXwVIZLSYm+uG+Oq/eA1Taa20iY1gkTvlafP4u8qJPnVcu3XjBc2eAgz8KW3fKXfIL3L2LXv8LEPcr0HzhWVoKnrvyPDZkRT55WmW0tA1NH8L4OMeGvlx9t/9+EXSILcXRb+U4xg6g9gbQOnnoWUlu6rrQ1GwxC5nBxfoEso44ciOI+W5fXBD8I7gMjc0sZphX3icEkcczJLm0/WraWlBFjaTZIw22L/y4gJZ3iSME0RUOsKkVLfjZlD1lroGslkK4xjAN1Zt8ISGuqqXwmcTNWIDdVZvLeji3bEtA3s7IPu2Lyrq5eCxJ/kDx6nhea3fpdekyeb42Tp25Aot4hcMAgAAGkAsow42fjy761Ug7bN09vyzS05KWvnUJp28USrh7xi9p6PAtVwp6fRi5PC+Vay+KqDrHQV8GuXbZmazu3f/qn/Qwzt+/VJY5h:the pins of crm');
CREATE TABLE "credential_providers" ("name" text not null, "sealed_settings" text not null, constraint "credential_providers_key" primary key ("name"));
INSERT INTO "credential_providers" VALUES
  ('billing','PocmZNIBnFJKeTzyb06sm7BpQu+7nlQwx/2CWFkuYqY4wG0n9hMNTR+QmKrcOqUCr/oM3+K0aiwM1vk9cz5Cj/g3KTZU+O4ubL5ao/QAhfUWNc5awJpNT4LSyxwIgGuy:credential billing'),
  ('mail','bTTJHzQYug7BanuYsKJRqnGu0AtZGI3ZnA1SoIylT/fRNnmbW1D8hZ0crUACowtQPUoH1AvjtAdnvjPfxB5L9hgVkl5fpgUrMHep5N9ns2hwfOp1Hy7iYEvKgHvNN1c=:credential mail');
CREATE TABLE "accounts" ("target" text not null, "user" text not null, "sealed" text not null, constraint "accounts_key" primary key ("target", "user"));
INSERT INTO "accounts" VALUES
  ('server crm aeb443839266f5f00014bdbd36c8666ef768f3306802a20cda6953d3d12cc1d6','','6NSWw38oYVloi8aCHWyDt0/9tNZETXebSW4NtI/ZNC4j2M5xh4RXbeOE2rFaKsbaEHUbDqSW0KGdfuJ+gI5CXBzUfIHEFqVO+0NhIm6JZ2iltGD8wFlFYQgzBBgbVSpANh5TgOl2hKhwb+PI0awHHA3y7RTtXpK7TiwYSu/YPxj+lgM/qkgBThXvSXpnQyXXvGZ4ShQJuaReI7h8oZrbDzI3hU3hiEUM2FqXtkIsI9Fvx0AtcZia4I8cEmXXK+TJSKzpPCiP5UTiIi10Ooaigk7o3dsb4e9q5/Z0g2hfaU/LO/q0I9bhyqYo+W9bpKaKIAPc/89BetYnlncqVP4gL6w2YrptttC+qThCykkoAHcd8M4V7d0mgvdF7C7dVB2Ld10GmdgGZSLR6KmI9Ltz6QSGUjzplQdXX4UhIJ9zDWq3Viuvy5Cpsgb7hl/hooLSwRV4VexkrOALN21Tpe6yOa5K7nks6oVPFDAOqolLJ8oRacrWKAGwzGmo2rZe2CDPaeGwFIB/l7iGfAGvxxqBh+INxJMY4mbyKJH4UuID5JqAH6bGW2N9WuHQc3oQo6oJOdl9UWsO/m4V5yGKNiSZjnrMzS5yZObPTZ07KZoLf6OxAFCyBrUcPAd51rgGMXyfY8f5dgCCSCa9H5srG+rfB06bL1frLcJbqlzVagyaZ+L533LPfLVFRCXI6j7VWV7m35nx/beNNWvTmHVK0tvP6G8HDE+JAYUD8UXbJ9bbx2P1RK9BUUYzaM8msNSRgfcuLAy/jC9QSuLmVxjlF8Xu/Uk0GFpszyxIYpeurxMA9cOECWhHNhTiN0vAQvAZTHjM7Lh4Y+777SZ26Gz5JmXZ5vYDAESIgkHaASgp/U1h8bpWyS6gnSXXVNf1Oi15MC5WuVSJWoS/Lt8qp2Sw89HKe3SJzS5I25iLgplz+at37/1tZSCzT9hvXZ39g8ulM+kRgsR5EcKT3J66ahZ8xSh+PNPbQsyc02+uM28EU/tkmjBZQAD/3QTWvAWv8jZlmOSshzmXh3dity+WLhi5V5+jR5ajB3onl9Wv7J1ciMsQUICDhNLJIjo3xoO5Eqi4msDSHrbs7J1DoJUqZddKak3pah64wHah7PUWG3miIgtr3TLklv7hPw+fX3u3ypA7m/JH3dG+mluaSBni+KQsLjzWC/u3TrE5Adpbqe+SRqagTUPqcdszqUZ5LvUpuwCke5U52Qbnk5A6RH362Dpi410rM/EYEIE7NNnETsv2k79/ECxA74p5sJAXt61EoF1L1b90qSKHxS0y9BxrC/ZMuE0OfIl/eam7bVlt7mwCWS5pspQBIisffB86HwffVpkpHHqn2jIhhiz/tErNp9zVPqBOq0MKwAX3+B38YmgPnrJlBGNje8mSSIvYtaFjYCvat6r058G67vJaQEWb/nD3ldF2ZIJvaHeHoSaGPSrPbQlij2CaqJA5tSKjWd6DCWQNxH/nMEmShJUHghYP8m084eMspmnUiabTL4FOzCEiIfjkvqBfmbX9l8isszBV1msDwmaUZvA3t/g+Bjt/s/HYuYsIiJDFIGNB6rm+MjvhYV/RpyX3YB610KwsRqrMfGQSHpDjoDJJoc5aH2d9NtbMMm9hE5RZe5OdNoNnPDmLWcspDmDSw5yZMnAIDazhYLTH2kQ/66ociD5AnGDM1dpNxMvfFRZEtPot303qMItIgO9sPa1Ak6+j7lE67ospbOIHOI9E7r04HSBIPwX3fj0JrYL0lY2P5zZMg6lccfcVVnjw3uli0C3QiduMgDPAo6rWPaZ69TtsrqUGoPmJ9taEekjnrUJBb+v+3xltZfGfPwlDZXLDD6w59RJPIQKaY0m5TV8/tiSnxPDlUFcG1C8GebQCDZZqg1lVEmZM8bgTC0bSld2jY30kqr0azfAdeOOukZpm+Znon4qI27h+I/u57bIeX85ecYJsLhdIozobpuj+qAWkGNfYTtq/7uPnXSx3FcYS2ay+RD0ObsNQqOVmgct0gcMpAsPB3bLltQ0L2E3lggF+ke06UWcfvuoIc9B4H8fZenCDq4evh9O3Izrion1E5//GI3riavzf6ooLjHOEjBE+zGz3uSPnWJ3N7LQOkcOtvz3XB4gV+rbLtseayKWyuZ/ALoD5grI233zvJrUs+S+Z7XZpfX5hlZd6QmhKxUYUZ2zDfRgV7FDB57n9bnv+rJTtMcsCnjIOCTtuFWmsaRS+1epR+ZE1XRj4Hvm0megX+BeZKOnWsA5EDfKPai49pOfZ+GpwYe8UbSO8W9ss1/Acd14E8iA5zOhE/ZTO8MzRd+gbQgpnZZpmUXJuCA61sCBskaRHZW5e4NtXMe9kr5V4vVUGqO4x+1QHKNXa1BOC/8XalUfn2AKtkRejxNzTqGQnnLolBglkqWaAqSCVyQx/RczEslGspw7pCDpm1Y7mZSZvwTVh35iOj18c9U6Hwh0CJbREHp4XH/P5TG6HyLoPqHycCeqQAbmky0F6Rm8CIlWk0XrqdqVKFeurKz6Jc12ShwKteZ+sZYTAJVrLpnrejhJ3ni9rDQBuQZCmTPvnMWu+Vp7BxvTa4n6lSr7IBYsyA4KIukzKHCIc+AkuCT2fF3ajr9Q6kDAv00xnV4UcyDJftIIGQatpilxrOYM56J0UcZUgjDynJPeqMggwksWECzp+p1L/4DQk+Ka5BN+7nV+VUEVJJGGo/IfmFGz02NxOsaVkyio+CULCA0/8ysQxYRtgQQAHoVuFdqYKUY6HX9zxy3/ScdJzPtIztEoO1GDmcBDSr8W1AC6rtXnb7aGPPuw/FQTtULUUjRwUYUJGUDgESPzjbrRIhhmUQpv05Fta5Ui8M76G+8QykOnwDcRXbke6KBfwTmXxvaVB+JW8pgkvsgv6Q5A6nkHIlUyvAC7dFJ5GRNVkHHNtuhXJ+WN4cH6owu6J2jTL8feqNLG2CQXrr3dVdcXINTJ3GpX25ICYsEUde16CWAihJSSTZagYTnT9vo2khKOUeWkJWrIK2kgTzwPbFw0FuLYDOIEtmZZZHvvcs+eBpK3JWIQimvhb4ZYuSIHan0sEEIwsl2WROIvvygDtHy7KKZkEaAszgpbYshYQTgHjrK4zAqxHx7uM1ZrCAaeYRjwczjtA6HzAOtMGrVriCTiSA7w3c9BWhCRV4/giLIWL55waIcH2XHi4PyLeZ/MY8JAK0jP/4Cc+FeIhwwpg/EfPSsAzLMgsVQRY:account server crm aeb443839266f5f00014bdbd36c8666ef768f3306802a20cda6953d3d12cc1d6 '),
  ('toolkit ed9d00ff-18ab-4687-b5c3-ad2015e2edd5','ada','mR03GY4UPxbTlHh6hkY0AW1fv5rNbePCZWMS8emWOfWcTmem2puZVahoOERA9Duu/mDpwoAETzHl1KE4l7RRJ8/pdrCiiAZ5LcsQxFzbQ+TUeeU4fWTO:account toolkit ed9d00ff-18ab-4687-b5c3-ad2015e2edd5 ada');
CREATE TABLE "oauth_clients" ("target" text not null, "issuer" text not null, "sealed" text not null, constraint "oauth_clients_key" primary key ("target", "issuer"));
INSERT INTO "oauth_clients" VALUES
  ('server crm aeb443839266f5f00014bdbd36c8666ef768f3306802a20cda6953d3d12cc1d6','http://127.0.0.1:46581','uSoJatbLfTMgO2gdK1AEbXUxzog7j14DVWVmQn65730aIIngS44HX7xzT4B0JeQnzb69HQQWKljh8EYfIrAtQ/GBA5jJA8+HV86h62HAzA2Tobh+pPpLUfZKuA8CCeM1UJ7xNDPLyt1Y4sb9sk3dap0FBQr6EOEaDG6dTrHe6+FnZ59aOWb2LGiuZ3+MV3ZG7EddL/zKZUUZmAfp5lY246qtNC/Zj8/P4UlCMMKPiLg6ochLe8tk3j+odeBOLfbfQ9zET6WKxNKkZiJiWDsV/xXKriOLuwZaP6M2o3jwgsdyx3qFWfeC/PBRY35RW46PjMPgnGobTTSWRQ0j6mnVPkbb8wj20wU9/i5Db1b4Af2/oWeayvYzpFZY7HgpY2Uh8/5PlU3p3mK1cgtYBxAoBUQ7jtJMhFOvTEgnF6Boy1/khH4FdvMmJVxmTNr1qERE8DEYGnDYsXjbhK2G3Nncs8Y55HM1U/P4NkJOEcPrmboAwmfMESjttTP4uLqpWUwT0ydhPNH1chw9ilQbLl4UfEUqBurGW8719Eww2L/zSjrEo+OkREGlULjlnhjOS0AIWSY3631K7RsHLGJJ5JUOzk21/p4rx4kPEcJnownPuRL5bqCbpSUTfkPVYx8efYpHJtwnoXn9lwW+5GIl/fe7FG2JPhSeEsYaXz5ieECNrfxH13B2vsk29dhWeCnGQkTP9JToTpLaaCrxHoAE5RrP6PgKeAmc96sbg763osbM/ULNIenQAHswHDnpuiPxMq+C4oVeTqRVqHLmn4FdW629mVf375DU2yB9u6y8W2YnXqq3h4k=:client server crm aeb443839266f5f00014bdbd36c8666ef768f3306802a20cda6953d3d12cc1d6 http://127.0.0.1:46581');
CREATE TABLE "toolkits" ("id" text not null, "name" text not null, "slug" text not null, "description" text not null, "sealed_account" text, constraint "toolkits_key" primary key ("id"), constraint "toolkits_slug" unique ("slug"));
INSERT INTO "toolkits" VALUES
  ('d43aa792-22ec-48f9-84b5-c18619978097','billing','billing','',NULL),
  ('ed9d00ff-18ab-4687-b5c3-ad2015e2edd5','mail','mail','','ozROystOpT81A/11m8phEtehAFBJR1Pi9NvzRATEu5xWyiFF+k5WeVg7F8XeiYJqXQjUzr8Q:toolkit ed9d00ff-18ab-4687-b5c3-ad2015e2edd5'),
  ('db5330ad-480c-47d0-a634-a15ed1c06107','Pets','pets','Pets',NULL);
CREATE TABLE "toolkit_tools" ("id" text not null, "toolkit_id" text not null, "name" text not null, "usage_count" bigint not null, "settings" text not null, "sealed_backend" text not null, "input_schema" text not null, constraint "toolkit_tools_key" primary key ("id"), constraint "toolkit_tools_name" unique ("name"), constraint "toolkit_tools_parent" foreign key ("toolkit_id") references "toolkits" ("id") on delete cascade deferrable initially deferred);
INSERT INTO "toolkit_tools" VALUES
  ('82c1fad2-11bc-4d4c-bcc4-512637444c40','d43aa792-22ec-48f9-84b5-c18619978097','invoice',0,'{"display_name":"invoice","description":"","requires_credentials":true,"credential_provider_name":"billing","allowed_roles":["finance"],"dangerous":false,"timeout_seconds":null,"is_active":true,"effects":null,"trust":"external","operation":null}','FRdgNVZE4HavrIkGbVm7IZDnNXvmSAzrbEKo+5sdBLrk1OfsQyKYN4zKA+os5Ni+l2cgM1qQ17tTNhWjpBIrcBIq5AiJx/30xU+PseSofyQRQdInNWmZ2pZj:tool 82c1fad2-11bc-4d4c-bcc4-512637444c40','{"type":"object"}'),
  ('db4d07b7-5677-4ca6-8ea9-9ffeef1edcfc','d43aa792-22ec-48f9-84b5-c18619978097','retired',0,'{"display_name":"retired","description":"","requires_credentials":false,"credential_provider_name":null,"allowed_roles":[],"dangerous":false,"timeout_seconds":null,"is_active":false,"effects":null,"trust":"external","operation":null}','2IjtV9pBODSMH5Zs3EKtzpxCt/dCWEOE2LCN1b1vo1KVuSrf23k0IL2D8W2SB7oZexmPQrVcIoHem2KVu7sHsLQkFHqAyTDsoDygfZE7cPYpCjXOrB3H3MGL:tool db4d07b7-5677-4ca6-8ea9-9ffeef1edcfc','{"type":"object"}'),
  ('86a13873-91ce-4e56-a6b5-5eb9fda26fc2','d43aa792-22ec-48f9-84b5-c18619978097','vat',0,'{"display_name":"vat","description":"","requires_credentials":false,"credential_provider_name":null,"allowed_roles":[],"dangerous":false,"timeout_seconds":null,"is_active":true,"effects":null,"trust":"external","operation":null}','SfFKAlVsrxGGrma9DvJ0Rkpv4AA1USLAAynCETO01pJwQBLZQ/jMKlXcNJ5yWKQ67FnF9e7Z3ZcA6JBNVJx9:tool 86a13873-91ce-4e56-a6b5-5eb9fda26fc2','{"type":"object"}'),
  ('5f8a759a-71ff-4ab5-98a2-0a8109ec2a62','ed9d00ff-18ab-4687-b5c3-ad2015e2edd5','inbox',0,'{"display_name":"inbox","description":"","requires_credentials":true,"credential_provider_name":"mail","allowed_roles":[],"dangerous":false,"timeout_seconds":null,"is_active":true,"effects":null,"trust":"external","operation":null}','DTo6IWVDuNGehVZahR152GRYHyJXjq8q/F0YLEVq8TD8ipCjQ31e+PAvUSL1kdzHOD7C3SVXTJyXoHgTgj2CfZ99erj0EVk7WcS7hyqQrP6P4ymT8pvd8A==:tool 5f8a759a-71ff-4ab5-98a2-0a8109ec2a62','{"type":"object"}'),
  ('11c227ab-401b-4ba9-a2ca-cc67a78e631b','db5330ad-480c-47d0-a634-a15ed1c06107','getPet',0,'{"display_name":"getPet","description":"GET /pets/{id}","requires_credentials":false,"credential_provider_name":null,"allowed_roles":[],"dangerous":false,"timeout_seconds":null,"is_active":true,"effects":null,"trust":"external","operation":"GET /pets/{id}"}','bBJ7eN+ZyeXnHtXrCVBiiDrH4NJN6cBeabaz4M9ADCVg3LWaGLt5ttNy9VnaKybQZSuddESBWxAt8kGgXkOltcxDNwj/A5B7BxJtlr9oMsX5APQ3WU3o3wdB2zqGcsrddXW1asfeOdn72m2cjAo8u4JYRc/dkHac4j19+9QrAGEZeW7c4MP//FhkTELBCAnSXyNwNmQXfZo=:tool 11c227ab-401b-4ba9-a2ca-cc67a78e631b','{"type":"object","properties":{"id":{"type":"integer"},"full":{"type":"boolean"}},"additionalProperties":false,"required":["id"]}');
CREATE TABLE "virtual_servers" ("name" text not null, "definition" text not null, constraint "virtual_servers_key" primary key ("name"));
INSERT INTO "virtual_servers" VALUES
  ('finance','{"description":"","toolkits":["d43aa792-22ec-48f9-84b5-c18619978097"],"servers":["notes"],"tools":[],"discovery":"list","name":"finance"}');
CREATE TABLE "mcp_servers" ("id" text not null, "name" text not null, "sealed_settings" text not null, "position" integer not null, constraint "mcp_servers_key" primary key ("id"));
INSERT INTO "mcp_servers" VALUES
  ('notes','notes','Gx9H5ZgCAZ1qePAyoKlxjvIo7UOTNw9H0LjMlV/pVlG3qJS5ZvE7Hdyj8IXSuvrWwe2hWPl0x8gE1A4hainUgoVZWXeNpPBd9e/EteK1z0pb9HNuGh6McGWmfVja8NSL43E7OusEfbJe2fuHbpm6Z7iDO/K8w6Xgtu116JjWiluWvFHZFyjjbTrKnxlP3s7KAzsy8/DPflDoVLSpycmPhGIpopfEjWwq5xFOAXkFCcVAD8dKrKLilJUSVV2adh1mjOOGDGJfOX2oX1Yg1VXB4P25K1O/Ec6+aOjAtoqm2luvkBkTmR9WRT5r0dloCiXaRWVEY+e/GIrSC4+qgP4vUtN5s/c052IKUf+uJnFzhZxA2jt34gDXPcV8CRUXj5M6KSf2odFofl7tgFbnutJvzgBFkYGMmwp4aX5zy8FwB930LzduDoNPO7OATYaKi+QfR9vlXMVmJU0LskkZpbXqJGHusRqDM72bFdWt/nQJzge2e+yPz+CKCHwGCSZqeoRI/K4L0vaB42Vbi/cgpCllA9TxK54h73QDwXnQ5gGyt+KZJDHMTNJ0Gq2+WgZWfUqtmB1K9VPrw8vzeDEDhjGlt7PJdnc57q94mpxK1KtGnljbeSkD93MyuI9PiQpYTLVZr5SlNcfS5pHXtp4XTpzsYyKfBfyU+m58Z3DSVQqiluTBSsO5am2VkiIGBbUu5G7rWCctvLu7c71MHgEzsOBdjCSZukOQPaoX995P/SmAJ3f2o6EC9rZivlCruRSPFN9i0JQQD4navoHQlgoIFblohSrBvWqajz6s4zAuKhbwqfUnikdeR8DAyf1Ym1h1SUL/p7n7LeWsQIcZ0gPu8cI0Ag3WXBPYsQo4J44KXv0PmK9GH/4CsYUh0xjbVI3G1HIf6uDSoO6OYu0ud+LHa5yFHKjYAiXVowZxwDX05U56ruj6Okz5geVDpoM9VcCT63a2YonvwSLCv+Clv7Y6/HQtB4W6gIvbGqzDFhIPyd0cKVoz4HiypFmQ+xb9UHC1vLgvkQiwdBZ+7yZKh9n7dYLD8kHGxbJtBFg7gBLPzAgzL7m+vDBoVLSY1zVAa5GbvYg0LbE9Uf6dvjBNXXLe4gz4vA3DR8T0VF6wg7FMoF4YlYcSvh+kDOwVt+Rt+GcGOZsFl818ZwxqrGNCHJRRTJSi5p3USL7qQZXTVuSTJ7AvOd78YpSjUBO5bPG2O9S0Ogmkpz2u+y7eJqoPGmDnrjt90vfLPez7bO45OIerWoFEpLLbR1adbhPxSxJ9f/dmcAY1ZJZJf24ctVnrElFQAl9bYsCuVQQPqqUVOt21S9kMFdgC5nCe+Xg+vz72WDTwawx4OPQvf9QH1orgL6XaDs4BLFSxUWi6IWEoRmdP/ePTduUxsa8dKA==:server notes',1),
  ('paused','paused','Lpc10pG/nGnx2H2gfAjeId38SpA7ghPzqsCHf6k1+QXjmUGbGlhp8rtqri/ToWENnuvioUvmqg5qwluG6fLiWHjBeJ7GimEHHX97LI2TTHU=:server paused',2),
  ('crm','crm','zGZXBvNY6POQe8SNh325fGJNBAxoYjjLEw1W7NNrkKhNQ6I3BSq9l5lj8MDARkbGDJXunoTW4HP7IMPwpKVT6wN7qv9h7T9UUMgHLlCMhGY=:server crm',3);
CREATE TABLE "skill_revisions" ("id" integer primary key not null, "transition_id" text not null, "agent" text not null, "op" text not null, "skill" text not null, "actor" text not null, "previous_name" text, "at" bigint not null, "reverts" integer, "reverted_by" integer, "settled" integer not null);
INSERT INTO "skill_revisions" VALUES
  (1,'tr_e66d05ccc969','default','create','brief','(operator)',NULL,1799143751209,NULL,NULL,1),
  (2,'tr_04e4140cd6c8','default','update','brief','(operator)',NULL,1799143751227,NULL,NULL,1),
  (3,'tr_c33debceb7ee','default','create','gone','(operator)',NULL,1799143751237,NULL,NULL,1),
  (4,'tr_a15a97984c58','default','delete','gone','(operator)',NULL,1799143751246,NULL,NULL,1);
CREATE TABLE "skill_revision_files" ("revision_id" integer not null, "path" text not null, "before_mode" integer, "after_mode" integer, "before" blob, "after" blob, constraint "skill_revision_files_key" primary key ("revision_id", "path"), constraint "skill_revision_files_parent" foreign key ("revision_id") references "skill_revisions" ("id") on delete cascade deferrable initially deferred);
INSERT INTO "skill_revision_files" VALUES
  (1,'brief.md',NULL,384,NULL,X'2B2B2B0A6E616D65203D20226272696566220A2B2B2B0A0A42652062726965662E'),
  (2,'brief.md',384,384,X'2B2B2B0A6E616D65203D20226272696566220A2B2B2B0A0A42652062726965662E',X'2B2B2B0A6E616D65203D20226272696566220A2B2B2B0A0A426520766572792062726965662E'),
  (3,'gone.md',NULL,384,NULL,X'2B2B2B0A6E616D65203D2022676F6E65220A2B2B2B0A0A5761732064656C657465642E'),
  (4,'gone.md',384,NULL,X'2B2B2B0A6E616D65203D2022676F6E65220A2B2B2B0A0A5761732064656C657465642E',NULL);
CREATE TABLE "conversations" ("id" text not null, "agent" text not null, "owner_id" text, "owner" text, "speakers" text not null, "title" text not null, "marked_by" text, "busy" integer not null, "created_at" bigint not null, "updated_at" bigint not null, constraint "conversations_key" primary key ("id"));
INSERT INTO "conversations" VALUES
  ('conv_ebd8e465af797bbe','default','operator','(operator)','["operator"]','Report.',NULL,0,1799143751279,1799143751339),
  ('conv_74aec47bc01c980e','default','operator','(operator)','["operator"]','We deployed the café 😀 明天部署网站',NULL,0,1799143751369,1799143751402);
CREATE TABLE "messages" ("id" integer primary key not null, "conversation_id" text not null, "at" bigint not null, "role" text not null, "compacted" integer not null, "details" text not null, "text" text not null, "search_text" text);
INSERT INTO "messages" VALUES
  (1,'conv_ebd8e465af797bbe',1799143751285,'user',0,'{}','Report.',NULL),
  (2,'conv_ebd8e465af797bbe',1799143751339,'assistant',0,'{"calls":[]}','An answer',NULL),
  (3,'conv_74aec47bc01c980e',1799143751370,'user',0,'{}','We deployed the café 😀 明天部署网站','We deployed the café 😀  明  天  部  署  网  站 '),
  (4,'conv_74aec47bc01c980e',1799143751385,'assistant',0,'{"calls":[{"id":"call_1","name":"look","arguments":"{\"at\":\"logs\"}"}]}','',NULL),
  (5,'conv_74aec47bc01c980e',1799143751387,'tool',0,'{"call_id":"call_1","name":"look","outcome":"ok"}','look ran',NULL),
  (6,'conv_74aec47bc01c980e',1799143751402,'assistant',0,'{"calls":[]}','An answer',NULL);
CREATE VIRTUAL TABLE messages_search using fts5(text, content = '', contentless_delete = 1, tokenize = 'porter unicode61');
REPLACE INTO "messages_search_data" VALUES
  (1,X'0611'),
  (10,X'00000000FF000001010505000501010101010000010201010202000001030101030300000104010104040000020501010505000001'),
  (137438953473,X'0000000F07307265706F727401020204'),
  (274877906945,X'000000140330616E0202020304737765720202030407'),
  (412316860417,X'0000005405306361666503020501066465706C6F690302030103746865030204010277650302020103E5A4A90302070103E6988E0302060103E7AB9903020B0202BD9103020A0301B20302090103E983A803020804090B08070808080706'),
  (549755813889,X'0000001505306C6F6F6B050202010372616E0502030409'),
  (687194767361,X'000000140330616E0602020304737765720602030407');
REPLACE INTO "messages_search_idx" VALUES
  (1,X'',2),
  (2,X'',2),
  (3,X'',2),
  (4,X'',2),
  (5,X'',2);
REPLACE INTO "messages_search_docsize" VALUES
  (1,X'01',1),
  (2,X'02',2),
  (3,X'0A',3),
  (4,X'00',4),
  (5,X'02',4),
  (6,X'02',5);
REPLACE INTO "messages_search_config" VALUES
  ('version',4);
CREATE TABLE "kv_entries" ("agent" text not null, "key" text not null, "marked_by" text, "updated_at" bigint not null, "expires_at" bigint, "value" text not null, constraint "kv_entries_key" primary key ("agent", "key"));
INSERT INTO "kv_entries" VALUES
  ('default','odd',NULL,1799143751253,NULL,'We deployed the café 😀 明天部署网站');
CREATE TABLE "schedules" ("name" text not null, "schedule" text not null, "timezone" text not null, "agent" text not null, "skill" text, "message" text, "channel" text, "session_mode" text not null, "session_tier" text, "tags" text not null, "enabled" integer not null, "owner_id" text not null, "owner" text not null, "authors" text not null, "next_at" bigint, constraint "schedules_key" primary key ("name"));
INSERT INTO "schedules" VALUES
  ('report','0 7 1 7 *','Europe/Paris','default',NULL,'Report.','ops','isolated',NULL,'[]',1,'operator','(operator)','["operator"]',1814418000000);
CREATE TABLE "schedule_runs" ("id" text not null, "schedule" text not null, "agent" text not null, "trigger" text not null, "status" text not null, "started_at" bigint not null, "ended_at" bigint, "conversation_id" text, "detail" text, constraint "schedule_runs_key" primary key ("id"));
INSERT INTO "schedule_runs" VALUES
  ('run_3c5fbf88dcf4e032','report','default','manual','ok',1799143751276,1799143751341,'conv_ebd8e465af797bbe','completed after 0 rounds of tool calls; $0.00012');
CREATE TABLE "deliveries" ("id" text not null, "channel" text not null, "conversation_id" text not null, "status" text not null, "attempts" integer not null, "created_at" bigint not null, "next_at" bigint not null, "last_error" text, "text" text not null, constraint "deliveries_key" primary key ("id"));
INSERT INTO "deliveries" VALUES
  ('msg_5562fc0c5b97bf3f','ops','conv_ebd8e465af797bbe','pending',1,1799143751340,1799143752353,'it answered HTTP 503','An answer');
CREATE TABLE "model_calls" ("at" bigint not null, "agent" text not null, "provider" text not null, "model" text not null, "conversation" text, "schedule" text, "run" text, "skill" text, "input_tokens" integer, "cached_tokens" integer, "output_tokens" integer, "cost_usd" double precision);
INSERT INTO "model_calls" VALUES
  (1799143751337,'default','openai','incumbent','conv_ebd8e465af797bbe','report','run_3c5fbf88dcf4e032',NULL,100,0,10,0.00012),
  (1799143751384,'default','openai','incumbent','conv_74aec47bc01c980e',NULL,NULL,NULL,100,0,10,0.00012),
  (1799143751401,'default','openai','incumbent','conv_74aec47bc01c980e',NULL,NULL,NULL,100,0,10,0.00012),
  (1799143751436,'default','openai','rival',NULL,NULL,'eval-1',NULL,100,0,10,0.00012),
  (1799143751446,'default','openai','incumbent',NULL,NULL,'eval-1',NULL,100,0,10,0.00012);
CREATE TABLE "eval_task_sets" ("name" text not null, "drawn_from" text, "size" integer not null, "created_at" bigint not null, "tasks" text not null, constraint "eval_task_sets_key" primary key ("name"));
INSERT INTO "eval_task_sets" VALUES
  ('set',NULL,1,1799143750424,'[{"prompt":"task 0","category":"even","notes":"","history":[]}]');
CREATE TABLE "eval_runs" ("id" integer primary key not null, "agent" text not null, "task_set" text not null, "owner_id" text not null, "owner" text not null, "status" text not null, "note" text, "pairs_planned" integer not null, "pairs_sampled" integer not null, "spent_usd" double precision not null, "spent_tokens" bigint not null, "created_at" bigint not null, "plan" text not null);
INSERT INTO "eval_runs" VALUES
  (1,'default','set','operator','(operator)','closed',NULL,1,1,0.00024,220,1799143751410,'{"variants":[{"name":"incumbent","provider":"openai","model":"incumbent","skill_revision":null},{"name":"rival","provider":"openai","model":"rival","skill_revision":null}],"k":1,"thresholds":{"failures":0.02,"rejected_calls":0.02,"rounds":0.2,"cost":0.25,"gate_alpha":0.0125,"win_rate":0.55,"alpha":0.05,"min_decided_tasks":10,"min_pairs":10,"min_coverage":0.8},"concurrency":4,"cap":{"usd":10,"tokens":20000000},"sampleCap":{"usd":0.5,"tokens":1000000},"tasks":1}');
CREATE TABLE "eval_frozen" ("run_id" integer not null, "kind" text not null, "number" integer not null, "content" text not null);
INSERT INTO "eval_frozen" VALUES
  (1,'task',0,'{"prompt":"task 0","category":"even","notes":"","history":[]}'),
  (1,'setup',0,'{"agent":{"name":"default","llm_model":"incumbent","session_tier":"supervised","tools":["*"],"roles":[],"auto_approve_tools":[],"max_tool_rounds":25,"max_context_tokens":100000,"max_tokens_per_turn":1000000,"max_cost_per_turn":5,"max_listed_tools":100,"llm_provider":"openai"},"persona":{},"skills":[{"name":"brief","description":"","version":null,"triggers":[],"requires_tools":[],"max_tool_rounds":null,"body":"Be very brief."}]}'),
  (1,'setup',1,'{"agent":{"name":"default","llm_model":"rival","session_tier":"supervised","tools":["*"],"roles":[],"auto_approve_tools":[],"max_tool_rounds":25,"max_context_tokens":100000,"max_tokens_per_turn":1000000,"max_cost_per_turn":5,"max_listed_tools":100,"llm_provider":"openai"},"persona":{},"skills":[{"name":"brief","description":"","version":null,"triggers":[],"requires_tools":[],"max_tool_rounds":null,"body":"Be very brief."}]}');
CREATE TABLE "eval_samples" ("run_id" integer not null, "pair" integer not null, "side" text not null, "failure" text, "rounds" integer not null, "calls" integer not null, "rejected_calls" integer not null, "tokens" bigint not null, "cost_usd" double precision, "shown" text not null);
INSERT INTO "eval_samples" VALUES
  (1,0,'candidate',NULL,0,0,0,110,0.00012,'{"response":"A longer answer","tool_trace":[]}'),
  (1,0,'baseline',NULL,0,0,0,110,0.00012,'{"response":"An answer","tool_trace":[]}');
CREATE TABLE "eval_items" ("id" bigint not null, "run_id" integer not null, "pair" integer not null, "first" text not null, "winner" text);
INSERT INTO "eval_items" VALUES
  (169835688585848,1,0,'baseline','b'),
  (69916511017457,1,0,'candidate','a');
CREATE TABLE "eval_verdicts" ("id" integer primary key not null, "item_id" bigint not null, "judge_id" text not null, "judge" text not null, "winner" text not null, "notes" text, "dimensions" text, "at" bigint not null);
INSERT INTO "eval_verdicts" VALUES
  (1,69916511017457,'5359e960-a252-4543-94a2-791b905f4d8a','key-9','a',NULL,'{"length":"a"}',1799143751934),
  (2,169835688585848,'5359e960-a252-4543-94a2-791b905f4d8a','key-9','b',NULL,'{"length":"b"}',1799143751992);
CREATE TABLE "eval_run_ids" ("id" integer primary key not null);
INSERT INTO "eval_run_ids" VALUES
  (1);
CREATE INDEX "audit_counts_value" on "audit_counts" ("dimension", "value", "block");
CREATE INDEX "audit_counts_block" on "audit_counts" ("block");
CREATE UNIQUE INDEX "audit_text_place" on "audit_text" ("block", "slice");
CREATE UNIQUE INDEX "api_keys_name" on "api_keys" ("name") where "revoked_at" is null;
CREATE INDEX "approvals_status" on "approvals" ("status", "created_at");
CREATE INDEX "skill_revisions_agent" on "skill_revisions" ("agent", "settled", "id");
CREATE INDEX "skill_revisions_transition" on "skill_revisions" ("transition_id");
CREATE INDEX "conversations_updated_at" on "conversations" ("updated_at");
CREATE INDEX "messages_conversation_id" on "messages" ("conversation_id", "compacted", "id");
CREATE TRIGGER messages_added after insert on messages begin
        insert into messages_search (rowid, text) values (new.id, coalesce(new.search_text, new.text)); end;
CREATE TRIGGER messages_deleted after delete on messages begin delete from messages_search where rowid = old.id; end;
CREATE INDEX "schedule_runs_schedule" on "schedule_runs" ("schedule", "started_at");
CREATE INDEX "deliveries_status" on "deliveries" ("status", "next_at");
CREATE INDEX "model_calls_at" on "model_calls" ("at");
CREATE UNIQUE INDEX "eval_frozen_place" on "eval_frozen" ("run_id", "kind", "number");
CREATE UNIQUE INDEX "eval_samples_place" on "eval_samples" ("run_id", "pair", "side");
CREATE UNIQUE INDEX "eval_items_id" on "eval_items" ("id");
CREATE UNIQUE INDEX "eval_items_queue" on "eval_items" ("run_id", "winner", "id");
CREATE UNIQUE INDEX "eval_verdicts_item" on "eval_verdicts" ("item_id", "id");
CREATE INDEX "eval_items_place" on "eval_items" ("run_id", "pair");
