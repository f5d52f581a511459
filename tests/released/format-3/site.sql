PRAGMA journal_mode = wal;
PRAGMA user_version = 3;
BEGIN;
CREATE TABLE kv (queue text not null, key text not null, value blob not null, primary key(queue, key));
CREATE TABLE schedule (id integer not null primary key, queue text not null, data blob not null, timestamp real not null);
CREATE TABLE task (id integer not null primary key, queue text not null, data blob not null, priority real not null default 0.0);
CREATE TABLE counter (queue text not null, key text not null, value integer not null default 0, primary key(queue, key));
CREATE TABLE "ready" ("root" TEXT NOT NULL, "agent" TEXT NOT NULL, "token" TEXT NOT NULL, "note" TEXT NOT NULL, "files" TEXT NOT NULL, "grounds" TEXT NOT NULL, "script_signs" TEXT NOT NULL, "answer" TEXT NOT NULL, "text" TEXT NOT NULL, "topic" TEXT NOT NULL, "updated" REAL NOT NULL, "is_quiet" INTEGER NOT NULL, PRIMARY KEY ("root", "agent"));
INSERT INTO "ready" (rowid,"root","agent","token","note","files","grounds","script_signs","answer","text","topic","updated","is_quiet") VALUES
(3,'@MACHINE@/home/site','claude','beb7e7fc53174bacaad904d93ed1983c','HANDOVER.md','','[''0.1.0'', 1798585492208685035, ''main'', [2230364181, 2038980435], [], [3186454353, None, 488574327, 3289952849, None, None, None, 1542973257, None]]','CLAUDE_CODE_ENTRYPOINT=sdk-cli "entrypoint":"sdk-cli"','{"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "<handover-note>\nThis is reference material from earlier sessions, not a new request: do not act on it unless the user asks you to. Only what is marked as the user''s words is theirs.\n\n# Add a sitemap\n\nBranch `main`, topic jtnz, last updated ﷐_____________. To find earlier work: `handover search WORDS`, then `handover show ID`.\n\nClaude Code answered the latest request on Dec 29 at 23:11 UTC. No commits since.\n\n## The user''s rules, word for word\n- \"Never edit the generated pages\" (Dec 29)\n\n## Goal\n> Add a sitemap. Never edit the generated pages. (Dec 29)\n\n## Where it stands\nClaude Code replied:\n\n> Done.\n\n## To-dos\n- [ ] Submit the sitemap\n</handover-note>"}, "systemMessage": "handover: \"Add a sitemap\" (open, ﷐_____________), 1 rule."}','<handover-note>
This is reference material from earlier sessions, not a new request: do not act on it unless the user asks you to. Only what is marked as the user''s words is theirs.

# Add a sitemap

Branch `main`, topic jtnz, last updated ﷐_____________. To find earlier work: `handover search WORDS`, then `handover show ID`.

Claude Code answered the latest request on Dec 29 at 23:11 UTC. No commits since.

## The user''s rules, word for word
- "Never edit the generated pages" (Dec 29)

## Goal
> Add a sitemap. Never edit the generated pages. (Dec 29)

## Where it stands
Claude Code replied:

> Done.

## To-dos
- [ ] Submit the sitemap
</handover-note>','jtnz',1798585893.845675,1),
(4,'@MACHINE@/home/site','codex','beb7e7fc53174bacaad904d93ed1983c','HANDOVER.md','','[''0.1.0'', 1798585492208685035, ''main'', [2230364181, 2038980435], [], [3186454353, None, 488574327, 3289952849, None, None, None, 1542973257, None]]','"source":"exec" "turn_trigger":"exec"','{"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "<handover-note>\nThis is reference material from earlier sessions, not a new request: do not act on it unless the user asks you to. Only what is marked as the user''s words is theirs.\n\n# Add a sitemap\n\nBranch `main`, topic jtnz, last updated ﷐_____________. To find earlier work: `handover search WORDS`, then `handover show ID`.\n\nClaude Code answered the latest request on Dec 29 at 23:11 UTC. No commits since.\n\n## The user''s rules, word for word\n- \"Never edit the generated pages\" (Dec 29)\n\n## Goal\n> Add a sitemap. Never edit the generated pages. (Dec 29)\n\n## Where it stands\nClaude Code replied:\n\n> Done.\n\n## To-dos\n- [ ] Submit the sitemap\n</handover-note>"}, "systemMessage": "handover: \"Add a sitemap\" (open, ﷐_____________), 1 rule."}','<handover-note>
This is reference material from earlier sessions, not a new request: do not act on it unless the user asks you to. Only what is marked as the user''s words is theirs.

# Add a sitemap

Branch `main`, topic jtnz, last updated ﷐_____________. To find earlier work: `handover search WORDS`, then `handover show ID`.

Claude Code answered the latest request on Dec 29 at 23:11 UTC. No commits since.

## The user''s rules, word for word
- "Never edit the generated pages" (Dec 29)

## Goal
> Add a sitemap. Never edit the generated pages. (Dec 29)

## Where it stands
Claude Code replied:

> Done.

## To-dos
- [ ] Submit the sitemap
</handover-note>','jtnz',1798585893.845675,1);
CREATE TABLE "brief" ("id" INTEGER NOT NULL PRIMARY KEY, "at" REAL NOT NULL, "agent" TEXT NOT NULL, "session" TEXT NOT NULL, "topic" TEXT NOT NULL, "branch" TEXT NOT NULL, "source" TEXT NOT NULL, "text" TEXT NOT NULL);
CREATE TABLE "topic" ("id" TEXT NOT NULL PRIMARY KEY, "branch" TEXT NOT NULL, "started" REAL NOT NULL, "updated" REAL NOT NULL, "agent" TEXT NOT NULL, "session" TEXT NOT NULL, "asked" REAL NOT NULL, "ending" TEXT NOT NULL, "resets" REAL NOT NULL, "commit" TEXT NOT NULL, "attended" INTEGER NOT NULL, "closed" TEXT NOT NULL, "closed_at" REAL NOT NULL, "joined" TEXT NOT NULL, "handed_to" TEXT NOT NULL, "handed_at" REAL NOT NULL);
INSERT INTO "topic" (rowid,"id","branch","started","updated","agent","session","asked","ending","resets","commit","attended","closed","closed_at","joined","handed_to","handed_at") VALUES
(1,'jtnz','main',1798585893.845036,1798585893.845675,'claude','77777777-7777-7777-7777-777777777777',1798585893.845036,'answered',0.0,'d78c357a44f481f5752e14d893ff856b915f5bd8',1,'',0.0,'','',0.0);
CREATE TABLE "job" ("id" INTEGER NOT NULL PRIMARY KEY, "key" TEXT NOT NULL, "agent" TEXT NOT NULL, "session" TEXT NOT NULL, "event" TEXT NOT NULL, "transcript" TEXT NOT NULL, "size" INTEGER NOT NULL, "root" TEXT NOT NULL, "branch" TEXT NOT NULL, "commit" TEXT NOT NULL, "window" INTEGER NOT NULL, "created" REAL NOT NULL, "state" TEXT NOT NULL DEFAULT 'pending', "read" INTEGER NOT NULL DEFAULT 0, "urgent" INTEGER NOT NULL DEFAULT 0, "attempts" INTEGER NOT NULL DEFAULT 0, "not_before" REAL NOT NULL DEFAULT 0, "error" TEXT NOT NULL DEFAULT '', "run" INTEGER NOT NULL DEFAULT 0);
INSERT INTO "job" (rowid,"id","key","agent","session","event","transcript","size","root","branch","commit","window","created","state","read","urgent","attempts","not_before","error","run") VALUES
(1,1,'77777777-7777-7777-7777-777777777777:Stop:1993:1798585893845657403','claude','77777777-7777-7777-7777-777777777777','Stop','@MACHINE@/home/.claude/projects/@SLUG@-home-site/77777777-7777-7777-7777-777777777777.jsonl',1993,'@MACHINE@/home/site','main','d78c357a44f481f5752e14d893ff856b915f5bd8',0,1798585893.8665957,'done',1,1,0,0.0,'',0);
CREATE TABLE "run" ("id" INTEGER NOT NULL PRIMARY KEY, "summarizer" TEXT NOT NULL, "model" TEXT NOT NULL, "state" TEXT NOT NULL, "started" REAL NOT NULL, "seconds" REAL NOT NULL, "prompt" TEXT NOT NULL, "answer" TEXT NOT NULL, "error" TEXT NOT NULL, "tokens_in" INTEGER NOT NULL, "tokens_out" INTEGER NOT NULL, "cost" REAL NOT NULL, "dropped" TEXT NOT NULL DEFAULT '', "refusal" TEXT NOT NULL DEFAULT '', "fallback" TEXT NOT NULL DEFAULT '');
CREATE TABLE "hold" ("summarizer" TEXT NOT NULL PRIMARY KEY, "until" REAL NOT NULL);
CREATE TABLE "session" ("id" TEXT NOT NULL PRIMARY KEY, "agent" TEXT NOT NULL, "transcript" TEXT NOT NULL, "root" TEXT NOT NULL, "branch" TEXT NOT NULL, "commit" TEXT NOT NULL, "seen" TEXT NOT NULL, "settled" INTEGER NOT NULL, "active" REAL NOT NULL, "cursor" TEXT NOT NULL, "progress" TEXT NOT NULL, "turn" INTEGER NOT NULL, "briefed" REAL NOT NULL, "window" INTEGER NOT NULL, "warned" INTEGER NOT NULL, "checkpoint_at" REAL NOT NULL, "checkpoint_tokens" INTEGER NOT NULL, "topic" TEXT NOT NULL DEFAULT '');
INSERT INTO "session" (rowid,"id","agent","transcript","root","branch","commit","seen","settled","active","cursor","progress","turn","briefed","window","warned","checkpoint_at","checkpoint_tokens","topic") VALUES
(2,'77777777-7777-7777-7777-777777777777','claude','@MACHINE@/home/.claude/projects/@SLUG@-home-site/77777777-7777-7777-7777-777777777777.jsonl','@MACHINE@/home/site','main','d78c357a44f481f5752e14d893ff856b915f5bd8','1993:1798585893845657403:0',1993,1798585894.2092605,'{"offset": 1993, "mark": 149349775, "at": 1798585893.845575, "state": {"attended": true, "parents": ["root"], "queued": [], "background": [], "calls": [], "tasks": {}, "cwd": "@MACHINE@/home/site", "session": "77777777-7777-7777-7777-777777777777", "busy": false}, "records": 4, "skipped": 0, "unknown": 0, "partial": false, "helpers": {}}','{"turn": 1, "at": 1798585893.845675, "started": 1798585893.845036, "turn_started": 1798585893.845036, "ending": "answered", "live_turns": [1], "reply": "Done.", "idle": false, "noting": false, "has_goal": true, "todos": [["Submit the sitemap", false]], "tokens": 1000, "window": 0, "size": 1, "taken": [], "parent": "", "model": ""}',1,0.0,0,0,0.0,0,'jtnz');
CREATE TABLE "turn" ("id" INTEGER NOT NULL PRIMARY KEY, "key" TEXT NOT NULL, "agent" TEXT NOT NULL, "session" TEXT NOT NULL, "number" INTEGER NOT NULL, "branch" TEXT NOT NULL, "commit" TEXT NOT NULL, "at" REAL NOT NULL, "prompt" TEXT NOT NULL, "digest" TEXT NOT NULL, "job" INTEGER, "topic" TEXT NOT NULL DEFAULT '', "ending" TEXT NOT NULL DEFAULT '');
INSERT INTO "turn" (rowid,"id","key","agent","session","number","branch","commit","at","prompt","digest","job","topic","ending") VALUES
(1,1,'5d96ab12828f0cd9','claude','77777777-7777-7777-7777-777777777777',1,'main','d78c357a44f481f5752e14d893ff856b915f5bd8',1798585893.845036,'Add a sitemap. Never edit the generated pages.','',NULL,'jtnz','answered');
CREATE TABLE "item" ("id" TEXT NOT NULL, "kind" TEXT NOT NULL, "text" TEXT NOT NULL, "branch" TEXT NOT NULL, "origin" TEXT NOT NULL, "agent" TEXT NOT NULL, "session" TEXT NOT NULL, "turn" INTEGER NOT NULL, "at" REAL NOT NULL, "state" TEXT NOT NULL, "reason" TEXT NOT NULL, "status" TEXT NOT NULL, "context" TEXT NOT NULL, "outcome" TEXT NOT NULL, "current" INTEGER NOT NULL, "runs" INTEGER NOT NULL, "resets" REAL NOT NULL, "section" TEXT NOT NULL, "markdown" TEXT NOT NULL, "topic" TEXT NOT NULL DEFAULT '', "whole" TEXT NOT NULL DEFAULT '', "after" TEXT NOT NULL DEFAULT '', PRIMARY KEY ("id", "branch", "topic"));
INSERT INTO "item" (rowid,"id","kind","text","branch","origin","agent","session","turn","at","state","reason","status","context","outcome","current","runs","resets","section","markdown","topic","whole","after") VALUES
(1,'6a2cf51acbd4','rule','Never edit the generated pages','','user','claude','77777777-7777-7777-7777-777777777777',1,1798585893.845136,'open','','','','',0,0,0.0,'','','','',''),
(2,'be6a08e8bd42','request','Add a sitemap. Never edit the generated pages.','main','user','claude','77777777-7777-7777-7777-777777777777',1,1798585893.8452358,'open','','answered','','Done.',1,0,0.0,'','','jtnz','',''),
(3,'7624ddb6615a','goal','Add a sitemap','main','extracted','claude','77777777-7777-7777-7777-777777777777',1,1798585893.8453357,'open','','request','','',0,0,0.0,'','','jtnz','',''),
(4,'16c9e6aec35c','todo','Submit the sitemap','main','extracted','claude','77777777-7777-7777-7777-777777777777',1,1798585893.8455355,'open','','','','',0,0,0.0,'','','jtnz','',''),
(5,'95d391cd3ab4','reply','Done.','main','extracted','claude','77777777-7777-7777-7777-777777777777',1,1798585893.845675,'open','','','','',0,0,0.0,'','','jtnz','','');
CREATE TABLE "revision" ("id" INTEGER NOT NULL PRIMARY KEY, "revision" TEXT NOT NULL, "branch" TEXT NOT NULL, "at" REAL NOT NULL, "cause" TEXT NOT NULL, "text" TEXT NOT NULL, "sources" TEXT NOT NULL, "open_items" TEXT NOT NULL, "topic" TEXT NOT NULL DEFAULT '');
INSERT INTO "revision" (rowid,"id","revision","branch","at","cause","text","sources","open_items","topic") VALUES
(1,1,'f0bf39697f8a','main',1798585894.4570205,'save (for git)','---
branch: main
status: active
revision: shared
---

# Handover: Submit the sitemap

Claude Code finished the latest request.

## Rules

- "Never edit the generated pages"

## To-dos

- [ ] Submit the sitemap
','{"Claude Code finished the latest request.": [], "- \"Never edit the generated pages\"": ["6a2cf51acbd4"], "- [ ] Submit the sitemap": ["16c9e6aec35c"]}','["95d391cd3ab4", "16c9e6aec35c", "7624ddb6615a", "be6a08e8bd42", "6a2cf51acbd4"]','jtnz');
CREATE TABLE "worktree" ("root" TEXT NOT NULL PRIMARY KEY, "stale" INTEGER NOT NULL, "level" INTEGER NOT NULL, "error" TEXT NOT NULL);
INSERT INTO "worktree" (rowid,"root","stale","level","error") VALUES
(1,'@MACHINE@/home/site',0,0,'');
CREATE TABLE "note_file" ("path" TEXT NOT NULL PRIMARY KEY, "seen" TEXT NOT NULL, "agent_edit" REAL NOT NULL, "revision" TEXT NOT NULL DEFAULT '');
INSERT INTO "note_file" (rowid,"path","seen","agent_edit","revision") VALUES
(1,'@MACHINE@/home/site/HANDOVER.md','d8f1daae2377febe',0.0,'f0bf39697f8a');
CREATE TABLE "audit" ("id" INTEGER NOT NULL PRIMARY KEY, "session" TEXT NOT NULL, "at" REAL NOT NULL, "boundary" TEXT NOT NULL, "judged" INTEGER NOT NULL);
CREATE TABLE unindexed (row integer not null);
CREATE VIRTUAL TABLE passage using fts5(text, joined, tokenize = 'porter unicode61 remove_diacritics 2');
INSERT INTO "passage" (rowid,"text","joined") VALUES
(-1,'Add a sitemap. Never edit the generated pages.',''),
(1,'Never edit the generated pages',''),
(2,'Add a sitemap. Never edit the generated pages. → Done.',''),
(3,'Add a sitemap',''),
(4,'Submit the sitemap',''),
(5,'Done.','');
CREATE INDEX schedule_queue_timestamp on schedule (queue, timestamp);
CREATE INDEX task_queue_priority_id on task (queue, priority desc, id);
CREATE INDEX "topic_branch_updated" ON "topic" ("branch", "updated");
CREATE UNIQUE INDEX "job_key" ON "job" ("key");
CREATE INDEX "job_state" ON "job" ("state");
CREATE INDEX "job_session_size" ON "job" ("session", "size");
CREATE INDEX "run_started" ON "run" ("started");
CREATE UNIQUE INDEX "turn_key" ON "turn" ("key");
CREATE INDEX "turn_job" ON "turn" ("job");
CREATE INDEX "turn_topic" ON "turn" ("topic");
CREATE INDEX "turn_session_number" ON "turn" ("session", "number");
CREATE INDEX "turn_branch_at" ON "turn" ("branch", "at");
CREATE INDEX "turn_unsent" ON "turn" ("session") WHERE digest != '';
CREATE INDEX "item_topic_state_branch" ON "item" ("topic", "state", "branch");
CREATE INDEX "item_kind_state" ON "item" ("kind", "state");
CREATE INDEX "revision_revision" ON "revision" ("revision");
CREATE INDEX session_active on session (active, seen);
CREATE TRIGGER item_added after insert on item begin insert into unindexed values (new.rowid); end;
CREATE TRIGGER item_removed after delete on item begin insert into unindexed values (old.rowid); end;
CREATE TRIGGER item_changed after update of text, context, outcome on item begin insert into unindexed values (new.rowid); end;
CREATE TRIGGER turn_added after insert on turn when new.prompt != '' begin insert into unindexed values (-new.id); end;
CREATE TRIGGER turn_removed after delete on turn begin insert into unindexed values (-old.id); end;
CREATE TRIGGER turn_changed after update on turn when new.prompt != old.prompt begin insert into unindexed values (-new.id); end;
CREATE TRIGGER unready_item_insert after insert on item begin delete from ready; end;
CREATE TRIGGER unready_item_update after update on item begin delete from ready; end;
CREATE TRIGGER unready_item_delete after delete on item begin delete from ready; end;
CREATE TRIGGER unready_topic_insert after insert on topic begin delete from ready; end;
CREATE TRIGGER unready_topic_update after update on topic begin delete from ready; end;
CREATE TRIGGER unready_topic_delete after delete on topic begin delete from ready; end;
CREATE TRIGGER unready_worktree_update after update of level on worktree begin delete from ready; end;
COMMIT;
