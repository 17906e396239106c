CREATE FUNCTION public.accounts_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."user", new."user"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.api_keys_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."id", new."id"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.approval_rules_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."id", new."id"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.approvals_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."id", new."id"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.browser_sessions_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."hash", new."hash"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.credential_providers_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."name", new."name"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.emergency_stop_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."id", new."id"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.mcp_servers_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."id", new."id"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.schedules_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."name", new."name"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.shared_records_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."key", new."key"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.tool_pins_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."server", new."server"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.toolkit_tools_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."id", new."id"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.toolkits_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."id", new."id"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.untrusted_marks_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."holder", new."holder"]) as changed where changed is not null; return null;
  end $$;
CREATE FUNCTION public.virtual_servers_changed() RETURNS trigger LANGUAGE plpgsql AS $$ begin perform pg_notify('postern_changes',
        json_build_array(current_setting('postern.replica', true), tg_table_name, changed::text)::text)
      from unnest(array[old."name", new."name"]) as changed where changed is not null; return null;
  end $$;
CREATE TABLE public.accounts ( target text NOT NULL COLLATE pg_catalog."C", "user" text NOT NULL COLLATE pg_catalog."C", sealed text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.api_keys ( id text NOT NULL COLLATE pg_catalog."C", name text NOT NULL COLLATE pg_catalog."C", hash text NOT NULL COLLATE pg_catalog."C", hint text NOT NULL COLLATE pg_catalog."C", access text NOT NULL COLLATE pg_catalog."C", created_at bigint NOT NULL, expires_at bigint, last_used_at bigint, revoked_at bigint );
CREATE TABLE public.approval_rules ( id text NOT NULL COLLATE pg_catalog."C", caller text NOT NULL COLLATE pg_catalog."C", tools text NOT NULL COLLATE pg_catalog."C", expires_at bigint );
CREATE TABLE public.approvals ( id text NOT NULL COLLATE pg_catalog."C", fingerprint text NOT NULL COLLATE pg_catalog."C", status text NOT NULL COLLATE pg_catalog."C", caller_id text NOT NULL COLLATE pg_catalog."C", caller text NOT NULL COLLATE pg_catalog."C", caused_by text NOT NULL COLLATE pg_catalog."C", source text NOT NULL COLLATE pg_catalog."C", tool text NOT NULL COLLATE pg_catalog."C", effects text NOT NULL COLLATE pg_catalog."C", held_because text NOT NULL COLLATE pg_catalog."C", server text COLLATE pg_catalog."C", created_at bigint NOT NULL, expires_at bigint NOT NULL, decided_by text COLLATE pg_catalog."C", decided_at bigint, reason text COLLATE pg_catalog."C", sealed_arguments text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.audit_blocks ( block bigint NOT NULL, first_at bigint NOT NULL, last_at bigint NOT NULL );
ALTER TABLE public.audit_blocks ALTER COLUMN block ADD GENERATED BY DEFAULT AS IDENTITY ( SEQUENCE NAME public.audit_blocks_block_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1 );
CREATE TABLE public.audit_counts ( block bigint NOT NULL, dimension text NOT NULL COLLATE pg_catalog."C", value text NOT NULL COLLATE pg_catalog."C", source text NOT NULL COLLATE pg_catalog."C", count bigint NOT NULL, places text COLLATE pg_catalog."C" );
CREATE TABLE public.audit_events ( id bigint NOT NULL, at bigint NOT NULL, category text NOT NULL COLLATE pg_catalog."C", name text NOT NULL COLLATE pg_catalog."C", server text COLLATE pg_catalog."C", actor_id text COLLATE pg_catalog."C", actor text COLLATE pg_catalog."C", agent text COLLATE pg_catalog."C", source text NOT NULL COLLATE pg_catalog."C", status text NOT NULL COLLATE pg_catalog."C", duration_ms double precision, detail text COLLATE pg_catalog."C", context text COLLATE pg_catalog."C", arguments text COLLATE pg_catalog."C" );
ALTER TABLE public.audit_events ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY ( SEQUENCE NAME public.audit_events_id_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1 );
CREATE TABLE public.audit_tallies ( block bigint NOT NULL, tallies text NOT NULL COLLATE pg_catalog."C" );
ALTER TABLE public.audit_tallies ALTER COLUMN block ADD GENERATED BY DEFAULT AS IDENTITY ( SEQUENCE NAME public.audit_tallies_block_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1 );
CREATE TABLE public.audit_text ( block bigint NOT NULL, slice bigint NOT NULL, cells bigint NOT NULL, bits text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.browser_sessions ( hash text NOT NULL COLLATE pg_catalog."C", footing text NOT NULL COLLATE pg_catalog."C", expires_at bigint NOT NULL );
CREATE TABLE public.conversations ( id text NOT NULL COLLATE pg_catalog."C", agent text NOT NULL COLLATE pg_catalog."C", owner_id text COLLATE pg_catalog."C", owner text COLLATE pg_catalog."C", speakers text NOT NULL COLLATE pg_catalog."C", title text NOT NULL COLLATE pg_catalog."C", marked_by text COLLATE pg_catalog."C", busy bigint NOT NULL, created_at bigint NOT NULL, updated_at bigint NOT NULL );
CREATE TABLE public.credential_providers ( name text NOT NULL COLLATE pg_catalog."C", sealed_settings text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.deliveries ( id text NOT NULL COLLATE pg_catalog."C", channel text NOT NULL COLLATE pg_catalog."C", conversation_id text NOT NULL COLLATE pg_catalog."C", status text NOT NULL COLLATE pg_catalog."C", attempts bigint NOT NULL, created_at bigint NOT NULL, next_at bigint NOT NULL, last_error text COLLATE pg_catalog."C", text text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.emergency_stop ( id bigint NOT NULL, stopped_at bigint NOT NULL, stopped_by text NOT NULL COLLATE pg_catalog."C", reason text COLLATE pg_catalog."C" );
ALTER TABLE public.emergency_stop ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY ( SEQUENCE NAME public.emergency_stop_id_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1 );
CREATE TABLE public.eval_frozen ( run_id bigint NOT NULL, kind text NOT NULL COLLATE pg_catalog."C", number bigint NOT NULL, content text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.eval_items ( id bigint NOT NULL, run_id bigint NOT NULL, pair bigint NOT NULL, first text NOT NULL COLLATE pg_catalog."C", winner text COLLATE pg_catalog."C" );
CREATE TABLE public.eval_run_ids ( id bigint NOT NULL );
ALTER TABLE public.eval_run_ids ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY ( SEQUENCE NAME public.eval_run_ids_id_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1 );
CREATE TABLE public.eval_runs ( id bigint NOT NULL, agent text NOT NULL COLLATE pg_catalog."C", task_set text NOT NULL COLLATE pg_catalog."C", owner_id text NOT NULL COLLATE pg_catalog."C", owner text NOT NULL COLLATE pg_catalog."C", status text NOT NULL COLLATE pg_catalog."C", note text COLLATE pg_catalog."C", pairs_planned bigint NOT NULL, pairs_sampled bigint NOT NULL, spent_usd double precision NOT NULL, spent_tokens bigint NOT NULL, created_at bigint NOT NULL, plan text NOT NULL COLLATE pg_catalog."C" );
ALTER TABLE public.eval_runs ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY ( SEQUENCE NAME public.eval_runs_id_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1 );
CREATE TABLE public.eval_samples ( run_id bigint NOT NULL, pair bigint NOT NULL, side text NOT NULL COLLATE pg_catalog."C", failure text COLLATE pg_catalog."C", rounds bigint NOT NULL, calls bigint NOT NULL, rejected_calls bigint NOT NULL, tokens bigint NOT NULL, cost_usd double precision, shown text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.eval_task_sets ( name text NOT NULL COLLATE pg_catalog."C", drawn_from text COLLATE pg_catalog."C", size bigint NOT NULL, created_at bigint NOT NULL, tasks text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.eval_verdicts ( id bigint NOT NULL, item_id bigint NOT NULL, judge_id text NOT NULL COLLATE pg_catalog."C", judge text NOT NULL COLLATE pg_catalog."C", winner text NOT NULL COLLATE pg_catalog."C", notes text COLLATE pg_catalog."C", dimensions text COLLATE pg_catalog."C", at bigint NOT NULL );
ALTER TABLE public.eval_verdicts ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY ( SEQUENCE NAME public.eval_verdicts_id_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1 );
CREATE TABLE public.kv_entries ( agent text NOT NULL COLLATE pg_catalog."C", key text NOT NULL COLLATE pg_catalog."C", marked_by text COLLATE pg_catalog."C", updated_at bigint NOT NULL, expires_at bigint, value text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.mcp_servers ( id text NOT NULL COLLATE pg_catalog."C", name text NOT NULL COLLATE pg_catalog."C", sealed_settings text NOT NULL COLLATE pg_catalog."C", "position" bigint NOT NULL );
CREATE TABLE public.messages ( id bigint NOT NULL, conversation_id text NOT NULL COLLATE pg_catalog."C", at bigint NOT NULL, role text NOT NULL COLLATE pg_catalog."C", compacted bigint NOT NULL, details text NOT NULL COLLATE pg_catalog."C", text text NOT NULL COLLATE pg_catalog."C", search_text text COLLATE pg_catalog."C" );
ALTER TABLE public.messages ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY ( SEQUENCE NAME public.messages_id_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1 );
CREATE TABLE public.model_calls ( at bigint NOT NULL, agent text NOT NULL COLLATE pg_catalog."C", provider text NOT NULL COLLATE pg_catalog."C", model text NOT NULL COLLATE pg_catalog."C", conversation text COLLATE pg_catalog."C", schedule text COLLATE pg_catalog."C", run text COLLATE pg_catalog."C", skill text COLLATE pg_catalog."C", input_tokens bigint, cached_tokens bigint, output_tokens bigint, cost_usd double precision );
CREATE TABLE public.oauth_clients ( target text NOT NULL COLLATE pg_catalog."C", issuer text NOT NULL COLLATE pg_catalog."C", sealed text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.schedule_runs ( id text NOT NULL COLLATE pg_catalog."C", schedule text NOT NULL COLLATE pg_catalog."C", agent text NOT NULL COLLATE pg_catalog."C", trigger text NOT NULL COLLATE pg_catalog."C", status text NOT NULL COLLATE pg_catalog."C", started_at bigint NOT NULL, ended_at bigint, conversation_id text COLLATE pg_catalog."C", detail text COLLATE pg_catalog."C" );
CREATE TABLE public.schedules ( name text NOT NULL COLLATE pg_catalog."C", schedule text NOT NULL COLLATE pg_catalog."C", timezone text NOT NULL COLLATE pg_catalog."C", agent text NOT NULL COLLATE pg_catalog."C", skill text COLLATE pg_catalog."C", message text COLLATE pg_catalog."C", channel text COLLATE pg_catalog."C", session_mode text NOT NULL COLLATE pg_catalog."C", session_tier text COLLATE pg_catalog."C", tags text NOT NULL COLLATE pg_catalog."C", enabled bigint NOT NULL, owner_id text NOT NULL COLLATE pg_catalog."C", owner text NOT NULL COLLATE pg_catalog."C", authors text NOT NULL COLLATE pg_catalog."C", next_at bigint );
CREATE TABLE public.schema_versions ( owner text NOT NULL, version integer NOT NULL );
CREATE TABLE public.secret_key ( fingerprint text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.shared_records ( key text NOT NULL COLLATE pg_catalog."C", sealed text NOT NULL COLLATE pg_catalog."C", expires_at bigint NOT NULL );
CREATE TABLE public.skill_revision_files ( revision_id bigint NOT NULL, path text NOT NULL COLLATE pg_catalog."C", before_mode bigint, after_mode bigint, before bytea, after bytea );
CREATE TABLE public.skill_revisions ( id bigint NOT NULL, transition_id text NOT NULL COLLATE pg_catalog."C", agent text NOT NULL COLLATE pg_catalog."C", op text NOT NULL COLLATE pg_catalog."C", skill text NOT NULL COLLATE pg_catalog."C", actor text NOT NULL COLLATE pg_catalog."C", previous_name text COLLATE pg_catalog."C", at bigint NOT NULL, reverts bigint, reverted_by bigint, settled bigint NOT NULL );
ALTER TABLE public.skill_revisions ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY ( SEQUENCE NAME public.skill_revisions_id_seq START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1 );
CREATE TABLE public.tool_pins ( server text NOT NULL COLLATE pg_catalog."C", sealed_pin text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.toolkit_tools ( id text NOT NULL COLLATE pg_catalog."C", toolkit_id text NOT NULL COLLATE pg_catalog."C", name text NOT NULL COLLATE pg_catalog."C", usage_count bigint NOT NULL, settings text NOT NULL COLLATE pg_catalog."C", sealed_backend text NOT NULL COLLATE pg_catalog."C", input_schema text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.toolkits ( id text NOT NULL COLLATE pg_catalog."C", name text NOT NULL COLLATE pg_catalog."C", slug text NOT NULL COLLATE pg_catalog."C", description text NOT NULL COLLATE pg_catalog."C", sealed_account text );
CREATE TABLE public.untrusted_marks ( holder text NOT NULL COLLATE pg_catalog."C", marked_at bigint NOT NULL, tool text NOT NULL COLLATE pg_catalog."C" );
CREATE TABLE public.virtual_servers ( name text NOT NULL COLLATE pg_catalog."C", definition text NOT NULL COLLATE pg_catalog."C" );
INSERT INTO public.accounts VALUES ('server crm 6d1d7a27c9daac8734b73e74822492f5e8c97c23f6b9fc6b8b434208a6785c64', '', 'KJagualrtavWFJAMBMW8wXC7EuunhU3mWkj6F5IhGukb7Hzp+VN9orgDB3X5PuJb3jTB8EaZU3A0ZSbnnnJ4xJaua8CXVaNpgsOffBIn/0xvNiiK2OqcxlbGRHQVYD7bq5tLyROGUiZXyPELRRm+Q46Jhv7whnuBPfHFQXJ6T/wP4hTZJvONeajomNrRj7Zgou/9eKlsXewmBDlhDDR8ktWYvhgT1tbj7sZG+wa9ImEXMasMA9x5kggCYXTFXGvaQXkfP0re54MZ1FVFQNXc0UcW2yasTM3WE4Z5z2vnuuP9ji+5AuXX/qf70QHc7a9mjaloasIed4NuGcShlrdHsp0Wp/LGjO8Ddu9mZgBh8EZP8+jQuctvBMl7bnYV+SLDYKeBPp4xGzD62fKDhmU6zpUMaFpqhWafcEQMuJAketFiQLzXfxN790DsiCUCvVbfVTf8bKzLE76jDDEpp5tUqCgcT1k5dOCXm0wVA3M/BbIn+R1VxubVgNeuu1Ko/5CVwO0b47aNXrGcSSt0y6LFC1aMK7jUZJ6Cmb8lnmUoaqLBa2C8vQzYlint+XuqqIAoHMdCN9GLGo1hh2Q2RQz+9IADUDxNdu8hbYOBEuVV5BudTfqAus2RZLlF2WRQony9SZiLF2K15vDzHIFRJ3Kh9kEK8aZjCq9y9TtEQx5zbqKM25XKSLYYFWOsRGPXCV3aHTLXpZ7Nrbm9LjOzqA5hlSNlQLtB0asoyN+wqDVpAMiKj+nXnJ+6AL3RTKDzNVFawQGLsSpZtXgEnSkiGZFTwRw1Gl/xNCHyUY8g3E2ucoJceHdx0GC0U9RTjL16I3gqtFH2LcEs9HUfa2lfe2LWEUYIAGyo+ZmQSlOlWfSkRmtpgCH/fnKw9a3ONPRe4KLOJkHvQ6ebYj2QbADuTusE7NmH/++c8KJesgoQZxQfNu40yiQlAFajeI69dOochsBTPnVGH0TEhtL2JZRTBYDsiidGm9iwtzaJ4fqLkDL7R1IGL5GNnT5PPKVW0aom2lC5OgPkdO75kRLiTOWNWg47mVJ/lqoTuAu6J6lF0ae8axSNonM8h6mRExHlwWGQlPiFG40zqajD3PdEmxhrUtOn8mwn4Jhyjz0Ig7Xe0mhSxhbaO0EQgBaHc2kTp6xvIbFy/4/WaQy5UKaRW1/43v87+JvMGVgdyTeio8jjjWsb5e6Dkww3MEa7hp26DH1tDfiLgf44YFOF5oR1SghdwmkAjFs8PLJTqDQfnlnfgglu0eZE0I4l2NAZ6a3xbRDEmf6RFlp+AFKcUfUJNuNM10ZpnO4WT5B6spdHa3WyD+rJPF27qwgHp87Fw1qr5MbV8Fvp+BM446exs6SeppV7Tujhmyrbg77o0xS1a8SIoS2eRT0w8/w3qlWeY2eK6PLgy3kI/rPkEnoyIoSUNR/h7WWsrheAHLsHvQAKtagsdBSY6ugICXQi7S82+CKtUlKpPKqC6g0Zik514Sy9RIrDjP5RtW9OLJQtyO2vrkbHVMGBJXDKchuJLrDG+sfniqYEjjOwaY6E4PNOtbkQghnMiN3GFojhWCVPMeZL2/dSscofJ5ovqH+unPzQavAm4QQTO4QvCh8v5//BjtUhU5LtW8iBgRKXoLGniQqkid0HPavN20fJ3HsJgyFLsORX071VcO3yWMfEjF62u32utOAoo2so1MrFXCURH2HZmbUyNToEzVeY1B/NQ2kOVomVMDb7GC679X6ydJm9GeiIyjFxL36K2hOjQeSpDz3ZiTcDw1z0bOEV7ncEF+s44SWRXLmFkzN/W31sE8Dotab/QdL0Lkn1xDV0lUJrOsVgHUBprrryegIlRbasldBt8cYCl1RTRdNuPFeh8S0EebS/RhKA6vhW1UQ7Yx0/IFiUIzzcmhkmncuL1oD+KvlcQhmaEf8GXA8l707prllqwNax10wy/ACoWHsL0dU+/zimdKtBmVtUgVVadgYoNCkUxmgH6iuOcZ0imeqec4Bg9XTIm2SigTmE18ShvEd+VsGyvpEM0NcZWM+/I0CtXdZDVLDB4yZkXtfnJvDfCh9UW08VWaDVKIkqt9U6iqM2uheiSSgth5BVfMuN99OcJMRDJQGC1u0mA4caMUqJkc7degFnfYgZNCliYvXoCXMrqvn0M9u4VJruO6YyDuOTQ/He7hrEoFlKZn97tU+PDSXAqd/nxPVUYyRs40YH3YaiPMc6aNQrViLFK6eVaXUVdh+AIGvIOrbfO8B2gK5VINR8XV5PY39IyDP1i0ihhNFNU3rtevloL0Ty4D1XRIELtLM/gScoJm0xmOMmuOtx+mbPiU1Zws2wQwUl6ZbyZ3O+qRcyfO4/WQQQeKMl/QJz0POkobrF8duaw9cbZtQrhbRwXFYFNhb5ALkWTfLCh74wh++Dl/BUVyED9ZA29oax2dXMV1QgJjHz2mgH47PPwWbBLbkyOki0CA4F/w+byZIYbMe6iuUp3fQ1wO1A2jXeRkvsdIpxDCv+nwYG+v0dV6E7D64eujJfSYIXLeNwcmAVRQcDTy8jsDVl7r2bJxSHCAX1DRT5VNKTNIj9pU2Lk3axsc+kvdz/rng0pP+6E9pODnjTjUHENpzetx5CaLWrESL3FCQN6erzjffpUIMoPOVDYniY1LA0JJ1YOXALJPMiyBIFUKuuOKPFwyDdHIk7yc/nXirsC5vbmAXlVyJNbV3YAxmznHY5Pn+wWfZcfjO8b+yIVgG3CfQx6dJTZILHvsFYkqODeauEjjt6YELs0stY9gbrz8HE9lvioDoxPwfjRroWwpYmVxyZIPlNLB8vFrSc4mjn2yaFh+51eGoZMivmWF9/bAalFObXKnirEjyz+mhqNDxzKJIXR712hKPS3/YCqTFp4MBcWt1XAOew34WzZ1z47fuRr6yWJfe7NiHQa65Crqt25qOAHXkyemMr95iPMgrGcJbCMM1yY2Czfw6vgnJirmwerwEAMfil3HWYZLYLuebdtU0tacHtp70/oV3AFx/6mtlQvJ4KZv9klpq+Uvtca6KpFZwavOCco+6gWa5LC2QBFKzJ4kz4boqED3kFidCUvo5T2pJjb4BV/Qzo9XG2ehW9XeqDhdfS0zVI5Ei9QHh9fh5YlkJlsFcjcjzb12CewrNu1so5+y2B3oR/oD2+Qkk5y90laClyNV6qJ2bp94zMKJ54mebdSsqxEzG1cyla5BsjEoOvw9eef6DVEDIRguSE+7l29qou:account server crm 6d1d7a27c9daac8734b73e74822492f5e8c97c23f6b9fc6b8b434208a6785c64 ');
INSERT INTO public.accounts VALUES ('toolkit 80fdda7a-a652-4ac4-b0b2-ba5a0d9b34ec', 'ada', 'JYTdt6PM4c/XyyUL+37I7EAWh096psJrOIMwcA+fLc2UD0pB0aG2cHVN+R01a+fMMnG5geQ04ejO0yQ4YzJAv0kiuwQ0vffSvyOXxthGbjHm7pzTupNH:account toolkit 80fdda7a-a652-4ac4-b0b2-ba5a0d9b34ec ada');
INSERT INTO public.api_keys VALUES ('1605eb63-43e3-488c-8245-e975a5fe9e54', 'narrow', 'e05e917d039e7aed82e6917bd2d26d7f7ef7edc9ac40a5b2df0e3c9edb7bafc9', 'pst_5oMLN_', '{"scopes":["tools:call"],"tools":["look"],"roles":[],"approval":"dangerous","rateLimit":{"calls":100,"perMs":60000}}', 1799143754237, 1801735754235, NULL, NULL);
INSERT INTO public.api_keys VALUES ('ead50c14-8d2c-4efd-abbe-842d8fd700ee', 'ada-laptop', '1976aecedd2143f8fb3b540a12c0b96de8f99b4aedc84e48800674e9aa4bb8ac', 'pst_C_TWQE', '{"scopes":["tools:call"],"tools":["*"],"roles":[],"approval":"dangerous","user":"ada"}', 1799143754241, NULL, NULL, NULL);
INSERT INTO public.api_keys VALUES ('ad1b6ca8-6a25-480d-866e-b89f1b21bdb4', 'ruled', '0248b30b13d128d103fdcfb022219b244ba7e06e3fba7b8ae17541c0739f8082', 'pst_KgG_6v', '{"scopes":["tools:call"],"tools":["*"],"roles":[],"approval":"dangerous"}', 1799143754249, NULL, NULL, NULL);
INSERT INTO public.api_keys VALUES ('227432c0-bdb1-46cd-8ab5-129744cb5435', 'revoked', '184a700d38e80579d79826c89fe84bb013a3239fc3563630552f5e4aa3445244', 'pst_tHcr5k', '{"scopes":["tools:call"],"tools":["*"],"roles":[],"approval":"dangerous"}', 1799143754252, NULL, NULL, 1799143754257);
INSERT INTO public.api_keys VALUES ('1824acb5-a181-4a02-8cd2-14537ae4d6bd', 'rotated', 'bb8ad37e666940e04ff19e709f86324a05f9c291cd1efb8bad94acf3ec8adde0', 'pst_i74JXH', '{"scopes":["tools:call"],"tools":["*"],"roles":[],"approval":"dangerous"}', 1799143754254, NULL, NULL, NULL);
INSERT INTO public.api_keys VALUES ('054c5f11-8b69-4d75-b687-9d458401e6de', 'tainted', '04bbad6a0f14e80ead76fd6844a566ea16e0e6e577ba3360dafb9dcfaefc62fd', 'pst_qGQd42', '{"scopes":["tools:call"],"tools":["*"],"roles":[],"approval":"tainted"}', 1799143754245, NULL, 1799143755446, NULL);
INSERT INTO public.api_keys VALUES ('7bd9f3f4-7c50-4755-8d08-2219564d4017', 'session', 'da3dda9abb6be18fac6b5210b09becb36fc0680f3e9481062e8d4f76ef9b292e', 'pst__nerFR', '{"scopes":["tools:call"],"tools":["*"],"roles":[],"approval":"dangerous"}', 1799143755465, NULL, 1799143755486, NULL);
INSERT INTO public.api_keys VALUES ('88f3e274-c1b8-4bff-be70-3e13a9b8a82a', 'bot', '9100d6b1e83cb3c1d95cfa9fe5412d10c5783a9f9ebc62b579ae9e2d04e3193a', 'pst_fzjvO2', '{"scopes":["tools:call"],"tools":["*"],"roles":["finance"],"approval":"dangerous"}', 1799143754224, NULL, 1799143755419, NULL);
INSERT INTO public.api_keys VALUES ('8d077bce-5b10-4531-a5b0-6b509e69c343', 'key-9', '7d4b811700ccd9da2a9a3a1a0357f6b8a0f673dbf07146edbcbd9c301f739e94', 'pst_A4WqaL', '{"scopes":["admin"],"tools":[],"roles":[],"approval":"dangerous"}', 1799143754937, NULL, 1799143755372, NULL);
INSERT INTO public.api_keys VALUES ('9b39e12e-ff34-4236-bc40-d0a4b484cbd2', 'admin', '4a2f4f09f7a6e96a7f73dec5fbff1bc5c45caa4dde5f469c6f439c48a46aeae1', 'pst_SYKNd6', '{"scopes":["admin"],"tools":[],"roles":[],"approval":"dangerous"}', 1799143754232, NULL, 1799143755459, NULL);
INSERT INTO public.approval_rules VALUES ('rule_6994af5c', 'ruled', '["wipe"]', NULL);
INSERT INTO public.approvals VALUES ('apr_d5ab3d1799e2', '5da68af878a905d18f1c7933d81a2d83272c5e73c26739bdbdac7e21fb27153e', 'pending', '88f3e274-c1b8-4bff-be70-3e13a9b8a82a', 'bot', '["88f3e274-c1b8-4bff-be70-3e13a9b8a82a"]', 'rest', 'wipe', '["write"]', 'the tool is marked as dangerous', NULL, 1799143755389, 1799147355389, NULL, NULL, NULL, 'qxRmqswZQh6DBqAHLwBIWqQVSE6YEZQe1J/0zWceSv+x5yFWMdPVoh7V2bqZKqt6VN0CYw==:approval apr_d5ab3d1799e2');
INSERT INTO public.approvals VALUES ('apr_bc0dbfe55d83', '270b6b3811aa50e69d26fd632bba59b72963b08e293ad6abc737741f97dbe2ce', 'approved', '88f3e274-c1b8-4bff-be70-3e13a9b8a82a', 'bot', '["88f3e274-c1b8-4bff-be70-3e13a9b8a82a"]', 'rest', 'wipe', '["write"]', 'the tool is marked as dangerous', NULL, 1799143755406, 1799147355434, '(operator)', 1799143755434, NULL, 'pj9nQPOulodDr6P4+w99KFCqBgToc4Rc35QnXrsU/b2BQJufl86BNjqFUTlJz/ORwHEgPrk=:approval apr_bc0dbfe55d83');
INSERT INTO public.approvals VALUES ('apr_46bda658431b', 'c894841f3c2fd1f088e865a3d2dbab22e3a1d4696b06a42fdd46a83a2579fa5b', 'denied', '88f3e274-c1b8-4bff-be70-3e13a9b8a82a', 'bot', '["88f3e274-c1b8-4bff-be70-3e13a9b8a82a"]', 'rest', 'wipe', '["write"]', 'the tool is marked as dangerous', NULL, 1799143755423, 1799147355439, '(operator)', 1799143755439, 'Not today', 'zHyKEbsHUo4flBzXOMo/pCSspzj7ZBWBE84d3VTCxxG8jQpGgqU7MduzVbJk/QoIlDMH:approval apr_46bda658431b');
INSERT INTO public.audit_events VALUES (1, 1799143754199, 'admin', 'tasks.import', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 17.456, NULL, NULL, '{"name":"set","file":"[redacted]"}');
INSERT INTO public.audit_events VALUES (2, 1799143754220, 'admin', 'keys.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 9.076, NULL, NULL, '{"name":"bot","scopes":["tools:call"],"tools":["*"],"roles":["finance"]}');
INSERT INTO public.audit_events VALUES (3, 1799143754231, 'admin', 'keys.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 3.143, NULL, NULL, '{"name":"admin","scopes":["admin"],"tools":[]}');
INSERT INTO public.audit_events VALUES (4, 1799143754236, 'admin', 'keys.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 3.092, NULL, NULL, '{"name":"narrow","scopes":["tools:call"],"tools":["look"],"rate_limit":"100/m","expires":"30d"}');
INSERT INTO public.audit_events VALUES (5, 1799143754240, 'admin', 'keys.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 2.817, NULL, NULL, '{"name":"ada-laptop","scopes":["tools:call"],"tools":["*"],"user":"ada"}');
INSERT INTO public.audit_events VALUES (6, 1799143754244, 'admin', 'keys.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 2.701, NULL, NULL, '{"name":"tainted","scopes":["tools:call"],"tools":["*"],"approval":"tainted"}');
INSERT INTO public.audit_events VALUES (7, 1799143754248, 'admin', 'keys.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 2.384, NULL, NULL, '{"name":"ruled","scopes":["tools:call"],"tools":["*"]}');
INSERT INTO public.audit_events VALUES (8, 1799143754251, 'admin', 'keys.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 1.893, NULL, NULL, '{"name":"revoked","scopes":["tools:call"],"tools":["*"]}');
INSERT INTO public.audit_events VALUES (9, 1799143754254, 'admin', 'keys.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 2.005, NULL, NULL, '{"name":"rotated","scopes":["tools:call"],"tools":["*"]}');
INSERT INTO public.audit_events VALUES (10, 1799143754256, 'admin', 'keys.revoke', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 4.442, NULL, NULL, '{"name":"revoked"}');
INSERT INTO public.audit_events VALUES (11, 1799143754261, 'admin', 'keys.rotate', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 2.846, NULL, NULL, '{"name":"rotated"}');
INSERT INTO public.audit_events VALUES (12, 1799143754267, 'admin', 'servers.add', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 76.388, NULL, NULL, '{"name":"notes","command":"node","args":"[redacted]","env":"[redacted]","dangerous_tools":["write"]}');
INSERT INTO public.audit_events VALUES (13, 1799143754349, 'admin', 'servers.switch-tools', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 12.2, NULL, NULL, '{"id":"notes","disabled":["purge"]}');
INSERT INTO public.audit_events VALUES (14, 1799143754365, 'admin', 'servers.add', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 12.023, NULL, NULL, '{"name":"paused","url":"[redacted]","enabled":false}');
INSERT INTO public.audit_events VALUES (15, 1799143754379, 'admin', 'servers.add', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 14.412, NULL, NULL, '{"name":"crm","url":"[redacted]"}');
INSERT INTO public.audit_events VALUES (16, 1799143754396, 'admin', 'servers.login', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 35.675, NULL, NULL, '{"id":"crm"}');
INSERT INTO public.audit_events VALUES (17, 1799143754462, 'auth', 'connect', 'crm', NULL, NULL, NULL, 'rest', 'ok', NULL, 'the shared login', NULL, NULL);
INSERT INTO public.audit_events VALUES (18, 1799143754511, 'tool_call', 'mcp__crm__whoami', 'crm', '88f3e274-c1b8-4bff-be70-3e13a9b8a82a', 'bot', NULL, 'rest', 'ok', 11.36, NULL, NULL, '{}');
INSERT INTO public.audit_events VALUES (19, 1799143754523, 'admin', 'credentials.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 3.752, NULL, NULL, '{"name":"billing","type":"bearer","hosts":["127.0.0.1"],"value":"[redacted]"}');
INSERT INTO public.audit_events VALUES (20, 1799143754528, 'admin', 'toolkits.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 5.229, NULL, NULL, '{"name":"billing"}');
INSERT INTO public.audit_events VALUES (21, 1799143754535, 'admin', 'tools.register', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 17.566, NULL, NULL, '{"name":"invoice","toolkit_id":"billing","function_name":"[redacted]","credential_provider_name":"[redacted]","allowed_roles":["finance"]}');
INSERT INTO public.audit_events VALUES (22, 1799143754554, 'admin', 'tools.register', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 7.133, NULL, NULL, '{"name":"retired","toolkit_id":"billing","function_name":"[redacted]","is_active":false}');
INSERT INTO public.audit_events VALUES (23, 1799143754562, 'admin', 'tools.register', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 6.65, NULL, NULL, '{"name":"vat","toolkit_id":"billing","function_name":"[redacted]"}');
INSERT INTO public.audit_events VALUES (24, 1799143754570, 'admin', 'toolkits.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 3.329, NULL, NULL, '{"name":"mail","credentials":"[redacted]"}');
INSERT INTO public.audit_events VALUES (25, 1799143754574, 'admin', 'credentials.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 3.975, NULL, NULL, '{"name":"mail","type":"bearer","hosts":["127.0.0.1"],"value":"[redacted]"}');
INSERT INTO public.audit_events VALUES (26, 1799143754581, 'admin', 'tools.register', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 7.399, NULL, NULL, '{"name":"inbox","toolkit_id":"mail","function_name":"[redacted]","credential_provider_name":"[redacted]"}');
INSERT INTO public.audit_events VALUES (28, 1799143754597, 'auth', 'connect', '@mail', NULL, NULL, NULL, 'rest', 'ok', NULL, 'the account of ada', NULL, NULL);
INSERT INTO public.audit_events VALUES (27, 1799143754590, 'admin', 'connections.connect', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 8.148, NULL, NULL, '{"target":"@mail","user":"ada","token":"[redacted]"}');
INSERT INTO public.audit_events VALUES (29, 1799143754599, 'admin', 'toolkits.import-openapi', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 14.764, NULL, NULL, '{"file":"[redacted]"}');
INSERT INTO public.audit_events VALUES (30, 1799143754614, 'admin', 'virtual-servers.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 3.301, NULL, NULL, '{"name":"finance","toolkits":["billing"],"servers":["notes"]}');
INSERT INTO public.audit_events VALUES (31, 1799143754619, 'admin', 'rules.add', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 3.197, NULL, NULL, '{"caller":"ruled","tools":["wipe"]}');
INSERT INTO public.audit_events VALUES (32, 1799143754623, 'admin', 'skills.create', NULL, 'operator', '(operator)', 'default', 'library', 'ok', 26.071, NULL, NULL, '{"agent":"default","name":"brief","body":"Be brief."}');
INSERT INTO public.audit_events VALUES (33, 1799143754651, 'admin', 'skills.update', NULL, 'operator', '(operator)', 'default', 'library', 'ok', 26.598, NULL, NULL, '{"agent":"default","name":"brief","body":"Be very brief."}');
INSERT INTO public.audit_events VALUES (34, 1799143754679, 'admin', 'skills.create', NULL, 'operator', '(operator)', 'default', 'library', 'ok', 17.465, NULL, NULL, '{"agent":"default","name":"gone","body":"Was deleted."}');
INSERT INTO public.audit_events VALUES (35, 1799143754697, 'admin', 'skills.delete', NULL, 'operator', '(operator)', 'default', 'library', 'ok', 13.748, NULL, NULL, '{"agent":"default","name":"gone"}');
INSERT INTO public.audit_events VALUES (36, 1799143754714, 'admin', 'kv.set', NULL, 'operator', '(operator)', 'default', 'library', 'ok', 4.581, NULL, NULL, '{"agent":"default","key":"odd","value":"[redacted]"}');
INSERT INTO public.audit_events VALUES (37, 1799143754719, 'admin', 'schedules.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 5.411, NULL, NULL, '{"name":"report","schedule":"0 7 1 7 *","timezone":"Europe/Paris","message":"Report.","channel":"ops"}');
INSERT INTO public.audit_events VALUES (38, 1799143754726, 'admin', 'schedules.run', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 22.494, NULL, NULL, '{"name":"report"}');
INSERT INTO public.audit_events VALUES (39, 1799143754768, 'llm', 'incumbent', 'openai', 'agent:default', 'agent:default', 'default', 'schedule', 'ok', 7.991, 'round 1: 100 tokens in (0 cached), 10 out, $0.00012', 'conversation=conv_99565f4140e70101 schedule=report run=run_863c9b95edafe6e7 by=(operator)', NULL);
INSERT INTO public.audit_events VALUES (40, 1799143754774, 'schedule', 'report', NULL, 'operator', '(operator)', 'default', 'schedule', 'ok', 41, 'run=run_863c9b95edafe6e7 conversation=conv_99565f4140e70101: completed after 0 rounds of tool calls; $0.00012', NULL, NULL);
INSERT INTO public.audit_events VALUES (42, 1799143754807, 'llm', 'incumbent', 'openai', 'agent:default', 'agent:default', 'default', 'agent', 'ok', 7.643, 'round 1: 100 tokens in (0 cached), 10 out, $0.00012; called look', 'conversation=conv_e15aedfbe3f9652f by=(operator)', NULL);
INSERT INTO public.audit_events VALUES (43, 1799143754811, 'tool_call', 'look', NULL, 'agent:default', 'agent:default', 'default', 'agent', 'ok', 0.649, NULL, 'conversation=conv_e15aedfbe3f9652f by=(operator)', '{"at":"logs"}');
INSERT INTO public.audit_events VALUES (41, 1799143754789, 'admin', 'chat', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 37.849, NULL, NULL, '{"message":"[redacted]"}');
INSERT INTO public.audit_events VALUES (44, 1799143754822, 'llm', 'incumbent', 'openai', 'agent:default', 'agent:default', 'default', 'agent', 'ok', 8.466, 'round 2: 100 tokens in (0 cached), 10 out, $0.00012', 'conversation=conv_e15aedfbe3f9652f by=(operator)', NULL);
INSERT INTO public.audit_events VALUES (45, 1799143754829, 'admin', 'eval.run', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 19.019, NULL, NULL, '{"task_set":"set","candidates":["rival"],"k":1}');
INSERT INTO public.audit_events VALUES (46, 1799143754870, 'llm', 'rival', 'openai', 'agent:default', 'agent:default', 'default', 'eval', 'ok', 20.336, 'round 1: 100 tokens in (0 cached), 10 out, $0.00012', 'run=eval-1 by=(operator)', NULL);
INSERT INTO public.audit_events VALUES (47, 1799143754904, 'llm', 'incumbent', 'openai', 'agent:default', 'agent:default', 'default', 'eval', 'ok', 54.085, 'round 1: 100 tokens in (0 cached), 10 out, $0.00012', 'run=eval-1 by=(operator)', NULL);
INSERT INTO public.audit_events VALUES (48, 1799143754936, 'admin', 'keys.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 3.049, NULL, NULL, '{"name":"key-9","scopes":["admin"],"tools":[]}');
INSERT INTO public.audit_events VALUES (49, 1799143755346, 'admin', 'eval.verdict', NULL, '8d077bce-5b10-4531-a5b0-6b509e69c343', 'key-9', NULL, 'mcp', 'ok', 8.598, NULL, NULL, '{"item_id":16348852440418,"winner":"a","dimensions":{"length":"a"}}');
INSERT INTO public.audit_events VALUES (50, 1799143755373, 'admin', 'eval.verdict', NULL, '8d077bce-5b10-4531-a5b0-6b509e69c343', 'key-9', NULL, 'mcp', 'ok', 7.373, NULL, NULL, '{"item_id":230676442545587,"winner":"b","dimensions":{"length":"b"}}');
INSERT INTO public.audit_events VALUES (51, 1799143755399, 'tool_call', 'wipe', NULL, '88f3e274-c1b8-4bff-be70-3e13a9b8a82a', 'bot', NULL, 'rest', 'held', 10.906, 'wipe has not run: it needs approval, because the tool is marked as dangerous. Ask a person to run: postern approvals approve apr_d5ab3d1799e2
or to open: http://127.0.0.1:41247/#/approvals/apr_d5ab3d1799e2
Once it is approved, repeat the same call with the same arguments.', NULL, '{"what":"pending"}');
INSERT INTO public.audit_events VALUES (52, 1799143755412, 'tool_call', 'wipe', NULL, '88f3e274-c1b8-4bff-be70-3e13a9b8a82a', 'bot', NULL, 'rest', 'held', 6.971, 'wipe has not run: it needs approval, because the tool is marked as dangerous. Ask a person to run: postern approvals approve apr_bc0dbfe55d83
or to open: http://127.0.0.1:41247/#/approvals/apr_bc0dbfe55d83
Once it is approved, repeat the same call with the same arguments.', NULL, '{"what":"approved"}');
INSERT INTO public.audit_events VALUES (53, 1799143755429, 'tool_call', 'wipe', NULL, '88f3e274-c1b8-4bff-be70-3e13a9b8a82a', 'bot', NULL, 'rest', 'held', 7.676, 'wipe has not run: it needs approval, because the tool is marked as dangerous. Ask a person to run: postern approvals approve apr_46bda658431b
or to open: http://127.0.0.1:41247/#/approvals/apr_46bda658431b
Once it is approved, repeat the same call with the same arguments.', NULL, '{"what":"denied"}');
INSERT INTO public.audit_events VALUES (55, 1799143755433, 'approval', 'wipe', NULL, 'operator', '(operator)', NULL, 'library', 'ok', NULL, 'approved apr_bc0dbfe55d83 for bot', NULL, NULL);
INSERT INTO public.audit_events VALUES (54, 1799143755432, 'admin', 'approvals.approve', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 4.274, NULL, NULL, '{"id":"apr_bc0dbfe55d83"}');
INSERT INTO public.audit_events VALUES (57, 1799143755438, 'approval', 'wipe', NULL, 'operator', '(operator)', NULL, 'library', 'denied', NULL, 'denied apr_46bda658431b for bot: Not today', NULL, NULL);
INSERT INTO public.audit_events VALUES (56, 1799143755437, 'admin', 'approvals.deny', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 3.445, NULL, NULL, '{"id":"apr_46bda658431b","reason":"Not today"}');
INSERT INTO public.audit_events VALUES (58, 1799143755448, 'tool_call', 'browse', NULL, '054c5f11-8b69-4d75-b687-9d458401e6de', 'tainted', NULL, 'rest', 'ok', 0.494, NULL, NULL, '{}');
INSERT INTO public.audit_events VALUES (59, 1799143755460, 'auth', 'sign_in', NULL, '9b39e12e-ff34-4236-bc40-d0a4b484cbd2', 'admin', NULL, 'rest', 'ok', NULL, 'to the console', NULL, NULL);
INSERT INTO public.audit_events VALUES (60, 1799143755463, 'admin', 'keys.create', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 3.621, NULL, NULL, '{"name":"session","scopes":["tools:call"],"tools":["*"]}');
INSERT INTO public.audit_events VALUES (61, 1799143755528, 'admin', 'servers.disable', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 13.373, NULL, NULL, '{"id":"crm"}');
INSERT INTO public.audit_events VALUES (62, 1799143755544, 'admin', 'panic', NULL, 'operator', '(operator)', NULL, 'library', 'ok', 4.918, NULL, NULL, '{}');
INSERT INTO public.browser_sessions VALUES ('471983a3930080654d8e9973a632e8f4f759008ff8bd57f0019535b399fd4831', '{"keyHash":"4a2f4f09f7a6e96a7f73dec5fbff1bc5c45caa4dde5f469c6f439c48a46aeae1"}', 1799186955455);
INSERT INTO public.conversations VALUES ('conv_99565f4140e70101', 'default', 'operator', '(operator)', '["operator"]', 'Report.', NULL, 0, 1799143754749, 1799143754769);
INSERT INTO public.conversations VALUES ('conv_e15aedfbe3f9652f', 'default', 'operator', '(operator)', '["operator"]', 'We deployed the café 😀 明天部署网站', NULL, 0, 1799143754793, 1799143754824);
INSERT INTO public.credential_providers VALUES ('billing', 'kg+TRj8fGLDNxVb8NbiFjqX/cGDYi+NbWeKsMIsFH8G4u1SSpxvFCeFf+XhmSxpMfTYW53siZAhjUmslrPJODkj+h8kmwps43wMknKtRr/ewRNNtvEx9yTSeFOCbSWmj:credential billing');
INSERT INTO public.credential_providers VALUES ('mail', 'A7Ck0EONtTvLc173sCW07uKl2YtoNDWuNSF2R8pKG2Y0vCEMCZ/BvYl1b9a3hACRb8LuRDIe4sIHP5DuJ2qMy35AB/dW/br/xrBM8PfGDuWKsrNQP7DxeKAhfa/USn8=:credential mail');
INSERT INTO public.deliveries VALUES ('msg_012f5c92b7d51e02', 'ops', 'conv_99565f4140e70101', 'pending', 1, 1799143754772, 1799143755779, 'it answered HTTP 503', 'An answer');
INSERT INTO public.emergency_stop VALUES (1, 1799143755545, '(operator)', NULL);
INSERT INTO public.eval_frozen VALUES (1, 'task', 0, '{"prompt":"task 0","category":"even","notes":"","history":[]}');
INSERT INTO public.eval_frozen VALUES (1, 'setup', 0, '{"agent":{"name":"default","llm_model":"incumbent","session_tier":"supervised","tools":["*"],"roles":[],"auto_approve_tools":[],"max_tool_rounds":25,"max_context_tokens":100000,"max_tokens_per_turn":1000000,"max_cost_per_turn":5,"max_listed_tools":100,"llm_provider":"openai"},"persona":{},"skills":[{"name":"brief","description":"","version":null,"triggers":[],"requires_tools":[],"max_tool_rounds":null,"body":"Be very brief."}]}');
INSERT INTO public.eval_frozen VALUES (1, 'setup', 1, '{"agent":{"name":"default","llm_model":"rival","session_tier":"supervised","tools":["*"],"roles":[],"auto_approve_tools":[],"max_tool_rounds":25,"max_context_tokens":100000,"max_tokens_per_turn":1000000,"max_cost_per_turn":5,"max_listed_tools":100,"llm_provider":"openai"},"persona":{},"skills":[{"name":"brief","description":"","version":null,"triggers":[],"requires_tools":[],"max_tool_rounds":null,"body":"Be very brief."}]}');
INSERT INTO public.eval_items VALUES (16348852440418, 1, 0, 'candidate', 'a');
INSERT INTO public.eval_items VALUES (230676442545587, 1, 0, 'baseline', 'b');
INSERT INTO public.eval_run_ids VALUES (1);
INSERT INTO public.eval_runs VALUES (1, 'default', 'set', 'operator', '(operator)', 'closed', NULL, 1, 1, 0.00024, 220, 1799143754837, '{"variants":[{"name":"incumbent","provider":"openai","model":"incumbent","skill_revision":null},{"name":"rival","provider":"openai","model":"rival","skill_revision":null}],"k":1,"thresholds":{"failures":0.02,"rejected_calls":0.02,"rounds":0.2,"cost":0.25,"gate_alpha":0.0125,"win_rate":0.55,"alpha":0.05,"min_decided_tasks":10,"min_pairs":10,"min_coverage":0.8},"concurrency":4,"cap":{"usd":10,"tokens":20000000},"sampleCap":{"usd":0.5,"tokens":1000000},"tasks":1}');
INSERT INTO public.eval_samples VALUES (1, 0, 'candidate', NULL, 0, 0, 0, 110, 0.00012, '{"response":"A longer answer","tool_trace":[]}');
INSERT INTO public.eval_samples VALUES (1, 0, 'baseline', NULL, 0, 0, 0, 110, 0.00012, '{"response":"An answer","tool_trace":[]}');
INSERT INTO public.eval_task_sets VALUES ('set', NULL, 1, 1799143754203, '[{"prompt":"task 0","category":"even","notes":"","history":[]}]');
INSERT INTO public.eval_verdicts VALUES (1, 16348852440418, '8d077bce-5b10-4531-a5b0-6b509e69c343', 'key-9', 'a', NULL, '{"length":"a"}', 1799143755350);
INSERT INTO public.eval_verdicts VALUES (2, 230676442545587, '8d077bce-5b10-4531-a5b0-6b509e69c343', 'key-9', 'b', NULL, '{"length":"b"}', 1799143755376);
INSERT INTO public.kv_entries VALUES ('default', 'odd', NULL, 1799143754715, NULL, 'We deployed the café 😀 明天部署网站');
INSERT INTO public.mcp_servers VALUES ('notes', 'notes', 'ka+b0O9T87ur3UnTNhnRyewP8ehid5QegveUBIvQ//lDIxgZBR07/prM8VRFNd24rjv1pUAKZL9r3ziHoL68ZkUi7AB+tom4TwB6XVKTrk4YNnae57Po3rmNZLJzBB9v8RIbyB0ZNnuReVlPLMBUcoQZAFv95GU7Owl0vF1dwLyXLZJobyyCm7PSVh1/+QG7Z3iqb38xsoxT6Arn5+7ONzV0hBc3ur8wGvmQDjnOOBMQY4AkiBMr+XkOLehzqjIpRBJQlOzTpStxX3z4ubyCSV7UaJH/UP3eHz3G5L8vCI/mkrpG8FjCInbzfVpF/y3K/KzmO3E3vJhK6sQPxjIGM+H08tiwm5HAra5wAK3sHItkhUpQd1dx0eml3S/SzOg7LEjnxRgZVUjiOsDygrJAtjIJ7V7AIG+/ifhvJhJiolJDaQP6riRCv+VMJaPPMDE8ur06hI41yg/Rc+ZmP6fQe2OP3NxsE+KuNrsTmv4n9kUM+K21b5t8HlRRYbos2gSilzyHP/YElrdQRtTcMe5ekPZlTHSNekKsUaSoCKAQVui0qrWMAbZkvjbr4IOPWEqa1nNio3uVeDf8b8l4UAfEXtF+7PTr9Z9zx3Q14MGP2shTV5pgIjvMq9ECpOLhejAy03gKKxVQvwNMp6TLml6H7rCFh4CZP4AP+l32BQ9C6+effvDKP8RPQzIgbLso1hNPDXTjhtwjD+8ASXxtwK4YnoO+f4as4xV6muA9Az+F1fE7bA+7N7bnorJzL7EQ2Y8PWQzlxy0vKwh1l1rtpz8/BWZKQyuKD8K3JLTqE0X1GmQx5dljHFznhpa0bH8tkx1BcyclK1qRbfFRbIGOiKc6M3DFQRLV7ccQdvlSxqxmFK+rZa0CDKMQZ7D+Jb+0chU8KzBItGqdKSGUOWA/j9YcxByWhGsp3DqGdWyz1a20s+nTZxbzDBzznyIo3HeJIU8IHyKK2ZVFKh6SI3rn5jblD1yqvOaeKwtxaVFt1THcYWFZyMelHfYbuhvG3praDs4s+hC1wq7Klxz6rlOVIdyWWTv+DXCpLsj4ua83fmQCanlNGMmk6oYxrvOyfyWXl8THqTrFmN2/ZhiGM3gKn0xkSdVjweckyhz9tdkOcmE9dCidzbqhaPTBUnk9CnzWJuc3ZNbSyCr+jlJ3vm/tHiBxpUkp4jKVAq6p1oI++5VpStnBMX8EEFeNZdjWsWQXVGmBpwCP79ByEagoQeqlh4FhNpKf2KrKGz6pdjNBihklAwKAbYK7hgCqLyDg1ZcfxjoTYImpH5PROURBKtcRC0sW1Jx3UNNvuiQPiR8xl8Clf+lqZNLC3Q+W7jF6Ym6da+h7jkcHHL/0yMMBcMXxUI7tAmBZs+cibq6fEN0FbR4DYW8HidEXZQ==:server notes', 1);
INSERT INTO public.mcp_servers VALUES ('paused', 'paused', 'vjifSpCiSfZ7jTH6X+LDW+iOL+n+HHPllUJ1LANOY3G9O9++mC8CReXN41r7zkVrEHxLHWrt2xBYuGpQxP+Wbb5/dQ9h3XhjalE9ArIuY1E=:server paused', 2);
INSERT INTO public.mcp_servers VALUES ('crm', 'crm', 'Zwg9VsYxLqVM0PXDdNOjiP31WZfTr3zGoQ3qt84ss5M+cEG64lv+uPPRPLUHyHvMeQaNo33v8018i9Ml9YJCaz/8yL/a9qxuEZuK46p4CVg=:server crm', 3);
INSERT INTO public.messages VALUES (1, 'conv_99565f4140e70101', 1799143754757, 'user', 0, '{}', 'Report.', 'report');
INSERT INTO public.messages VALUES (2, 'conv_99565f4140e70101', 1799143754769, 'assistant', 0, '{"calls":[]}', 'An answer', 'an answer');
INSERT INTO public.messages VALUES (3, 'conv_e15aedfbe3f9652f', 1799143754797, 'user', 0, '{}', 'We deployed the café 😀 明天部署网站', 'we deploi the cafe 明 天 部 署 网 站');
INSERT INTO public.messages VALUES (4, 'conv_e15aedfbe3f9652f', 1799143754809, 'assistant', 0, '{"calls":[{"id":"call_1","name":"look","arguments":"{\"at\":\"logs\"}"}]}', '', '');
INSERT INTO public.messages VALUES (5, 'conv_e15aedfbe3f9652f', 1799143754812, 'tool', 0, '{"call_id":"call_1","name":"look","outcome":"ok"}', 'look ran', 'look ran');
INSERT INTO public.messages VALUES (6, 'conv_e15aedfbe3f9652f', 1799143754825, 'assistant', 0, '{"calls":[]}', 'An answer', 'an answer');
INSERT INTO public.model_calls VALUES (1799143754768, 'default', 'openai', 'incumbent', 'conv_99565f4140e70101', 'report', 'run_863c9b95edafe6e7', NULL, 100, 0, 10, 0.00012);
INSERT INTO public.model_calls VALUES (1799143754806, 'default', 'openai', 'incumbent', 'conv_e15aedfbe3f9652f', NULL, NULL, NULL, 100, 0, 10, 0.00012);
INSERT INTO public.model_calls VALUES (1799143754822, 'default', 'openai', 'incumbent', 'conv_e15aedfbe3f9652f', NULL, NULL, NULL, 100, 0, 10, 0.00012);
INSERT INTO public.model_calls VALUES (1799143754869, 'default', 'openai', 'rival', NULL, NULL, 'eval-1', NULL, 100, 0, 10, 0.00012);
INSERT INTO public.model_calls VALUES (1799143754903, 'default', 'openai', 'incumbent', NULL, NULL, 'eval-1', NULL, 100, 0, 10, 0.00012);
INSERT INTO public.oauth_clients VALUES ('server crm 6d1d7a27c9daac8734b73e74822492f5e8c97c23f6b9fc6b8b434208a6785c64', 'http://127.0.0.1:35849', 'XqEP5SRZrTW/vdYyfP3U51QABU2M85D1Wh7AXViaf+y7QF7D16L1dO9jLlUhq7LGW6M17tGp+2XTp7TUsqB2B9MKNPmUQjw4jkUYHrGtc2lqVlcytC506N4p2pmNfdqAtp1jhxQIZMv7j7oKG7eY0wi0oYq87l4c1fJGD5yUrOLJveYiXqkt8hPMgDo4dbr7jtPp4UCw/XgDiSEf477L7zdyeZNUjAEDqioelQJ//FHIMTV+DiWyborG2YCyQ/+y86l/SdVZiaBgY0OmY7YuGm7cVRgeqvHWdRxz9qmX5+Q3Uu/9EnstPE5HOSaN2UH4aKGJgbmLV0hy3+Iasmnw9/hsbDf8MiJh4z6Y0H2F8N/F4Qov3+jzliDkyIRlDTtQVowUlNKv5DBucZlEncX5uAapv/HaQ5qPdnAXXdTuQi1UkcFwScjlICMBQ+o+6I95DGB2t1rhX3yCKgAW9+h/P0yd93CdIKu/BAc5KfFh3R+SoaCcCLNIsow0R+W/gukmclKLVktFfcWO5Yc5xp3q6ha+UmeGs+0uKo3llskmdiaabToJnnYxSk/zOUR1MUT8rklzfwt8Fm6dsOAZ1WGl9B6jT4ZYeuPpIkpUpuGc2N9ab77O8ZoLWv/HR5e9I4YfyWNki/vVdODiZG4FFFuz8kVytCJtrAeEVLgxAy7cX3Wz5qNXbYQNffpQPdvAS6jCBuBtpkINvxSQ6+JyxjevO3GRKf2GnUpGEckYxx8kaOpwiC/H0s1Bt4IVMyJBstPJq+npGGHrcKzmcs78PL4EC+nZua0QX3pDRO25qj3v51ZKtIY=:client server crm 6d1d7a27c9daac8734b73e74822492f5e8c97c23f6b9fc6b8b434208a6785c64 http://127.0.0.1:35849');
INSERT INTO public.schedule_runs VALUES ('run_863c9b95edafe6e7', 'report', 'default', 'manual', 'ok', 1799143754733, 1799143754774, 'conv_99565f4140e70101', 'completed after 0 rounds of tool calls; $0.00012');
INSERT INTO public.schedules VALUES ('report', '0 7 1 7 *', 'Europe/Paris', 'default', NULL, 'Report.', 'ops', 'isolated', NULL, '[]', 1, 'operator', '(operator)', '["operator"]', 1814418000000);
INSERT INTO public.schema_versions VALUES ('replicas', 1);
INSERT INTO public.schema_versions VALUES ('credentials', 1);
INSERT INTO public.schema_versions VALUES ('audit', 3);
INSERT INTO public.schema_versions VALUES ('scopes', 1);
INSERT INTO public.schema_versions VALUES ('browser-sessions', 1);
INSERT INTO public.schema_versions VALUES ('approvals', 1);
INSERT INTO public.schema_versions VALUES ('credential-providers', 1);
INSERT INTO public.schema_versions VALUES ('accounts', 1);
INSERT INTO public.schema_versions VALUES ('toolkits', 2);
INSERT INTO public.schema_versions VALUES ('virtual-servers', 1);
INSERT INTO public.schema_versions VALUES ('mcp-manager', 1);
INSERT INTO public.schema_versions VALUES ('skill-journal', 1);
INSERT INTO public.schema_versions VALUES ('agents', 1);
INSERT INTO public.schema_versions VALUES ('eval', 3);
INSERT INTO public.secret_key VALUES ('b0e5caefe4b63f1c430cef92a5c194565f9160a5e79265fb24a9bf3b14714546');
INSERT INTO public.shared_records VALUES ('session 9a8a828ca9031539afa4a9c4f5e2860254b83a5d9b7a5cf2de305cbd097775c1', 'pm4befzjChlsoOoCoPZEY7RL+0/gXgqjnm8FgwKUVU+9AbVZGLfu8TtoOaZf8sp4Fn3JMySD8TVKfYK5:session 9a8a828ca9031539afa4a9c4f5e2860254b83a5d9b7a5cf2de305cbd097775c1', 1799146455473);
INSERT INTO public.skill_revision_files VALUES (1, 'brief.md', NULL, 384, NULL, '\x2b2b2b0a6e616d65203d20226272696566220a2b2b2b0a0a42652062726965662e');
INSERT INTO public.skill_revision_files VALUES (2, 'brief.md', 384, 384, '\x2b2b2b0a6e616d65203d20226272696566220a2b2b2b0a0a42652062726965662e', '\x2b2b2b0a6e616d65203d20226272696566220a2b2b2b0a0a426520766572792062726965662e');
INSERT INTO public.skill_revision_files VALUES (3, 'gone.md', NULL, 384, NULL, '\x2b2b2b0a6e616d65203d2022676f6e65220a2b2b2b0a0a5761732064656c657465642e');
INSERT INTO public.skill_revision_files VALUES (4, 'gone.md', 384, NULL, '\x2b2b2b0a6e616d65203d2022676f6e65220a2b2b2b0a0a5761732064656c657465642e', NULL);
INSERT INTO public.skill_revisions VALUES (1, 'tr_7e4e911d772a', 'default', 'create', 'brief', '(operator)', NULL, 1799143754627, NULL, NULL, 1);
INSERT INTO public.skill_revisions VALUES (2, 'tr_a2d048360953', 'default', 'update', 'brief', '(operator)', NULL, 1799143754660, NULL, NULL, 1);
INSERT INTO public.skill_revisions VALUES (3, 'tr_93a8d60755be', 'default', 'create', 'gone', '(operator)', NULL, 1799143754682, NULL, NULL, 1);
INSERT INTO public.skill_revisions VALUES (4, 'tr_9c896bd0e8e9', 'default', 'delete', 'gone', '(operator)', NULL, 1799143754700, NULL, NULL, 1);
INSERT INTO public.tool_pins VALUES ('notes', '19vWrUj3wmSPwNUYuQb7wWkEy/U9+zZfkwSjuSqy6bEKsGDFg4Hyi9766I5MPT7424Cnh/N/4m5dVq6KS0pxU4kFeCwNJJh/VuIlqLVQWzzh9O8fuBGV+dwncfDcciBa+DVyx4SPVv8IYjeE0hd7tTD3ifSvr7tfbedlnvcGF+G0OjSqX9Av9C7+kFhkIJE1wUGMskbWWY1NXciTE64m7IkUbFZtnoiGZmDIk91JKC1uE4FFFF4KMoGj7AaJHEq7O7CtHi5CpG9xw98qRW2MhrTtOhxZmeZ6p0jlUyFnSE6FJmSt0ymK2sO2Vl+RRICZrP7PISFRNqSci82doTR5r4LQA/R70UIP9q5ZAr7dHL4oGCgg5S6d6A4PuMmDxdNofIYBc3ZUrK2T+nPbXMduW1JLb4jWFlT9cbILcpsS+X/HF0+ykbTIDgd1VGqr9O6V+1HYUVPD0UEleUxliA==:the pins of notes');
INSERT INTO public.tool_pins VALUES ('crm', 'ucIqh+TfC13+gDhoezX6F8U7Pfs2xTtnVpiOK1W7f5kibEQQB4G6lzACmJ0wdPluxxfm4m548/PmSlX/sZ3kM6AW7mPYaTwQBs+7OKd/SM+fvo8aIzb9EJXEzSuHUK0smLtmCJ44L2XPNQcWr/jZlr4pu51tq9duvjoY8m3AoKMIqqIPmvEQOKI/f3SC6Qf2kAJMnDcqImzYz4rinEaA7WlHBslpbzMtkKYWUAQQfkqkxsP6gtat/vAQsPQyfZ+yCOI7b2A6GXmWOogWHMOUQ5Md+5LS0jwvxxA/PI7F1a1jY+JNn/zcwjS+6D04QY9zrnDfLElA+oY+x30qYpOa28ZU+ZfF7HPT7w2/uPBjouUB2xQWRP9QCOnzEly94NrAXty3t/Z9iBfBzM0++TeN1tqd4JfxAKSJIZHb4R5iRudOrxTGqyJGeGkhtNXGjzCG2YKBCBEHK8wc88SA/7EU0a4UFs50FgaORqguwuEWfa29I+iC2FYP3avU7073Kl+Vhb+5XypRfsjsPDRvMkoWJObjF6Cc:the pins of crm');
INSERT INTO public.toolkit_tools VALUES ('0875a9df-0dc4-4f72-8a30-6a052e548eaa', 'b5adf2a2-59cd-452a-9192-30e704a6be7a', 'invoice', 0, '{"display_name":"invoice","description":"","requires_credentials":true,"credential_provider_name":"billing","allowed_roles":["finance"],"dangerous":false,"timeout_seconds":null,"is_active":true,"effects":null,"trust":"external","operation":null}', '4YMjCoIyO084M/ygadpbxedeIv6q9qUcf33i+7gy6Nz5mEZHZYmfJjib1xuZ1ZK/q42zY3TxUXIjgGlmqbtYoVZ7BBpVjKjZ+AhoIXQkYiNX+YVL6042iIWc:tool 0875a9df-0dc4-4f72-8a30-6a052e548eaa', '{"type":"object"}');
INSERT INTO public.toolkit_tools VALUES ('d4476eae-4846-45eb-807b-faf765439df2', 'b5adf2a2-59cd-452a-9192-30e704a6be7a', 'retired', 0, '{"display_name":"retired","description":"","requires_credentials":false,"credential_provider_name":null,"allowed_roles":[],"dangerous":false,"timeout_seconds":null,"is_active":false,"effects":null,"trust":"external","operation":null}', '9ETbYIcEOHJM0y9nIm3ETHz5+UorHzooFU38+gnF8rIY0VU4R/moSLiZ04Sv8zzBtVpVyuT7ddie4gVv2uiQqNYsBARAHwHTkMK4zTKcIOcD4u+xEzm+i25D:tool d4476eae-4846-45eb-807b-faf765439df2', '{"type":"object"}');
INSERT INTO public.toolkit_tools VALUES ('5953f2da-016b-48f3-9445-034f69883816', 'b5adf2a2-59cd-452a-9192-30e704a6be7a', 'vat', 0, '{"display_name":"vat","description":"","requires_credentials":false,"credential_provider_name":null,"allowed_roles":[],"dangerous":false,"timeout_seconds":null,"is_active":true,"effects":null,"trust":"external","operation":null}', 'Qd0M5ZlU/y7bk/yvFvN7x0v6EIbWppVMBvG/LIgmQeJq/LNzrxcc72K5YZ4QbSHTHyx5+MqOIYrRbmp23+zU:tool 5953f2da-016b-48f3-9445-034f69883816', '{"type":"object"}');
INSERT INTO public.toolkit_tools VALUES ('e39c605d-3ef3-4ea4-a798-afd2eabaa763', '80fdda7a-a652-4ac4-b0b2-ba5a0d9b34ec', 'inbox', 0, '{"display_name":"inbox","description":"","requires_credentials":true,"credential_provider_name":"mail","allowed_roles":[],"dangerous":false,"timeout_seconds":null,"is_active":true,"effects":null,"trust":"external","operation":null}', 'huhzEQuRoG9y7oqEcj36EiLC7o+ZOh0uSgN47pyyNwcjzjSvFYvEGfwcw5EoevRTHGI1gDF/5tQvkyLoeoGcmybcOt6B5b4QWUZcc2VQVJWH7Bk0TiAZYA==:tool e39c605d-3ef3-4ea4-a798-afd2eabaa763', '{"type":"object"}');
INSERT INTO public.toolkit_tools VALUES ('8b12d632-dc20-478a-9d31-73d67e677bbe', '572b1394-ad71-4b60-ab1c-e7423fac76a9', 'getPet', 0, '{"display_name":"getPet","description":"GET /pets/{id}","requires_credentials":false,"credential_provider_name":null,"allowed_roles":[],"dangerous":false,"timeout_seconds":null,"is_active":true,"effects":null,"trust":"external","operation":"GET /pets/{id}"}', 'p/mp/HmTLaexfEQtFoXvO0jwQlqknd9/w55bH/PvqCWJTYxi4hjTK46+xHAGT5cKhVytUOuDdYIaH3cxfPCEJnGRlywHQixHWN0fGSNZpM5sS2ZGkrFv4xLILkV6jE3961OQLUJxL7AelM5t5mOqt3qt5BbUizhkvbTUPr7Cgaxi+l/RXhbHgSqCwptvLKcYj0fFvez4Kdg=:tool 8b12d632-dc20-478a-9d31-73d67e677bbe', '{"type":"object","properties":{"id":{"type":"integer"},"full":{"type":"boolean"}},"additionalProperties":false,"required":["id"]}');
INSERT INTO public.toolkits VALUES ('b5adf2a2-59cd-452a-9192-30e704a6be7a', 'billing', 'billing', '', NULL);
INSERT INTO public.toolkits VALUES ('80fdda7a-a652-4ac4-b0b2-ba5a0d9b34ec', 'mail', 'mail', '', 't2QxMFiD1Bou8Oy0+N10DO+B6HQXNUvUHUIkOVrJIVgN0AWnqE//vvO1yAsG2MkG2oZEhuTz:toolkit 80fdda7a-a652-4ac4-b0b2-ba5a0d9b34ec');
INSERT INTO public.toolkits VALUES ('572b1394-ad71-4b60-ab1c-e7423fac76a9', 'Pets', 'pets', 'Pets', NULL);
INSERT INTO public.untrusted_marks VALUES ('054c5f11-8b69-4d75-b687-9d458401e6de', 1799143755448, 'browse');
INSERT INTO public.virtual_servers VALUES ('finance', '{"description":"","toolkits":["b5adf2a2-59cd-452a-9192-30e704a6be7a"],"servers":["notes"],"tools":[],"discovery":"list","name":"finance"}');
SELECT pg_catalog.setval('public.audit_blocks_block_seq', 1, false);
SELECT pg_catalog.setval('public.audit_events_id_seq', 62, true);
SELECT pg_catalog.setval('public.audit_tallies_block_seq', 1, false);
SELECT pg_catalog.setval('public.emergency_stop_id_seq', 1, false);
SELECT pg_catalog.setval('public.eval_run_ids_id_seq', 1, true);
SELECT pg_catalog.setval('public.eval_runs_id_seq', 1, false);
SELECT pg_catalog.setval('public.eval_verdicts_id_seq', 2, true);
SELECT pg_catalog.setval('public.messages_id_seq', 6, true);
SELECT pg_catalog.setval('public.skill_revisions_id_seq', 4, true);
ALTER TABLE ONLY public.accounts ADD CONSTRAINT accounts_key PRIMARY KEY (target, "user");
ALTER TABLE ONLY public.api_keys ADD CONSTRAINT api_keys_hash UNIQUE (hash);
ALTER TABLE ONLY public.api_keys ADD CONSTRAINT api_keys_key PRIMARY KEY (id);
ALTER TABLE ONLY public.approval_rules ADD CONSTRAINT approval_rules_key PRIMARY KEY (id);
ALTER TABLE ONLY public.approvals ADD CONSTRAINT approvals_key PRIMARY KEY (id);
ALTER TABLE ONLY public.audit_blocks ADD CONSTRAINT audit_blocks_pkey PRIMARY KEY (block);
ALTER TABLE ONLY public.audit_events ADD CONSTRAINT audit_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit_tallies ADD CONSTRAINT audit_tallies_pkey PRIMARY KEY (block);
ALTER TABLE ONLY public.browser_sessions ADD CONSTRAINT browser_sessions_key PRIMARY KEY (hash);
ALTER TABLE ONLY public.conversations ADD CONSTRAINT conversations_key PRIMARY KEY (id);
ALTER TABLE ONLY public.credential_providers ADD CONSTRAINT credential_providers_key PRIMARY KEY (name);
ALTER TABLE ONLY public.deliveries ADD CONSTRAINT deliveries_key PRIMARY KEY (id);
ALTER TABLE ONLY public.emergency_stop ADD CONSTRAINT emergency_stop_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.eval_run_ids ADD CONSTRAINT eval_run_ids_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.eval_runs ADD CONSTRAINT eval_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.eval_task_sets ADD CONSTRAINT eval_task_sets_key PRIMARY KEY (name);
ALTER TABLE ONLY public.eval_verdicts ADD CONSTRAINT eval_verdicts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.kv_entries ADD CONSTRAINT kv_entries_key PRIMARY KEY (agent, key);
ALTER TABLE ONLY public.mcp_servers ADD CONSTRAINT mcp_servers_key PRIMARY KEY (id);
ALTER TABLE ONLY public.messages ADD CONSTRAINT messages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.oauth_clients ADD CONSTRAINT oauth_clients_key PRIMARY KEY (target, issuer);
ALTER TABLE ONLY public.schedule_runs ADD CONSTRAINT schedule_runs_key PRIMARY KEY (id);
ALTER TABLE ONLY public.schedules ADD CONSTRAINT schedules_key PRIMARY KEY (name);
ALTER TABLE ONLY public.schema_versions ADD CONSTRAINT schema_versions_pkey PRIMARY KEY (owner);
ALTER TABLE ONLY public.secret_key ADD CONSTRAINT secret_key_key PRIMARY KEY (fingerprint);
ALTER TABLE ONLY public.shared_records ADD CONSTRAINT shared_records_key PRIMARY KEY (key);
ALTER TABLE ONLY public.skill_revision_files ADD CONSTRAINT skill_revision_files_key PRIMARY KEY (revision_id, path);
ALTER TABLE ONLY public.skill_revisions ADD CONSTRAINT skill_revisions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tool_pins ADD CONSTRAINT tool_pins_key PRIMARY KEY (server);
ALTER TABLE ONLY public.toolkit_tools ADD CONSTRAINT toolkit_tools_key PRIMARY KEY (id);
ALTER TABLE ONLY public.toolkit_tools ADD CONSTRAINT toolkit_tools_name UNIQUE (name);
ALTER TABLE ONLY public.toolkits ADD CONSTRAINT toolkits_key PRIMARY KEY (id);
ALTER TABLE ONLY public.toolkits ADD CONSTRAINT toolkits_slug UNIQUE (slug);
ALTER TABLE ONLY public.untrusted_marks ADD CONSTRAINT untrusted_marks_key PRIMARY KEY (holder);
ALTER TABLE ONLY public.virtual_servers ADD CONSTRAINT virtual_servers_key PRIMARY KEY (name);
CREATE UNIQUE INDEX api_keys_name ON public.api_keys USING btree (name) WHERE (revoked_at IS NULL);
CREATE INDEX approvals_status ON public.approvals USING btree (status, created_at);
CREATE INDEX audit_counts_block ON public.audit_counts USING btree (block);
CREATE INDEX audit_counts_value ON public.audit_counts USING btree (dimension, value, block);
CREATE UNIQUE INDEX audit_text_place ON public.audit_text USING btree (block, slice);
CREATE INDEX conversations_updated_at ON public.conversations USING btree (updated_at);
CREATE INDEX deliveries_status ON public.deliveries USING btree (status, next_at);
CREATE UNIQUE INDEX eval_frozen_place ON public.eval_frozen USING btree (run_id, kind, number);
CREATE UNIQUE INDEX eval_items_id ON public.eval_items USING btree (id);
CREATE INDEX eval_items_place ON public.eval_items USING btree (run_id, pair);
CREATE UNIQUE INDEX eval_items_queue ON public.eval_items USING btree (run_id, winner, id);
CREATE UNIQUE INDEX eval_samples_place ON public.eval_samples USING btree (run_id, pair, side);
CREATE UNIQUE INDEX eval_verdicts_item ON public.eval_verdicts USING btree (item_id, id);
CREATE INDEX messages_conversation_id ON public.messages USING btree (conversation_id, compacted, id);
CREATE INDEX messages_search ON public.messages USING gin (string_to_array(search_text, ' '::text));
CREATE INDEX model_calls_at ON public.model_calls USING btree (at);
CREATE INDEX schedule_runs_schedule ON public.schedule_runs USING btree (schedule, started_at);
CREATE INDEX shared_records_expires_at ON public.shared_records USING btree (expires_at);
CREATE INDEX skill_revisions_agent ON public.skill_revisions USING btree (agent, settled, id);
CREATE INDEX skill_revisions_transition ON public.skill_revisions USING btree (transition_id);
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE ON public.accounts FOR EACH ROW EXECUTE FUNCTION public.accounts_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE OF id, name, hash, hint, access, created_at, expires_at, revoked_at ON public.api_keys FOR EACH ROW EXECUTE FUNCTION public.api_keys_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE ON public.approval_rules FOR EACH ROW EXECUTE FUNCTION public.approval_rules_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE ON public.approvals FOR EACH ROW EXECUTE FUNCTION public.approvals_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE ON public.browser_sessions FOR EACH ROW EXECUTE FUNCTION public.browser_sessions_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE ON public.credential_providers FOR EACH ROW EXECUTE FUNCTION public.credential_providers_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE ON public.emergency_stop FOR EACH ROW EXECUTE FUNCTION public.emergency_stop_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE ON public.mcp_servers FOR EACH ROW EXECUTE FUNCTION public.mcp_servers_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE ON public.schedules FOR EACH ROW EXECUTE FUNCTION public.schedules_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE OF key, sealed ON public.shared_records FOR EACH ROW EXECUTE FUNCTION public.shared_records_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE ON public.tool_pins FOR EACH ROW EXECUTE FUNCTION public.tool_pins_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE OF id, toolkit_id, name, settings, sealed_backend, input_schema ON public.toolkit_tools FOR EACH ROW EXECUTE FUNCTION public.toolkit_tools_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE ON public.toolkits FOR EACH ROW EXECUTE FUNCTION public.toolkits_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE ON public.untrusted_marks FOR EACH ROW EXECUTE FUNCTION public.untrusted_marks_changed();
CREATE TRIGGER changed AFTER INSERT OR DELETE OR UPDATE ON public.virtual_servers FOR EACH ROW EXECUTE FUNCTION public.virtual_servers_changed();
ALTER TABLE ONLY public.skill_revision_files ADD CONSTRAINT skill_revision_files_parent FOREIGN KEY (revision_id) REFERENCES public.skill_revisions(id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.toolkit_tools ADD CONSTRAINT toolkit_tools_parent FOREIGN KEY (toolkit_id) REFERENCES public.toolkits(id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED;
