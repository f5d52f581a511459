PRAGMA journal_mode = wal;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE "audit" ("id" INTEGER NOT NULL PRIMARY KEY, "session" TEXT NOT NULL, "at" REAL NOT NULL, "boundary" TEXT NOT NULL, "judged" INTEGER NOT NULL);
CREATE TABLE counter (queue text not null, key text not null, value integer not null default 0, primary key(queue, key));
CREATE TABLE "hold" ("summarizer" TEXT NOT NULL PRIMARY KEY, "until" REAL NOT NULL);
CREATE TABLE "item" ("id" TEXT NOT NULL, "kind" TEXT NOT NULL, "text" TEXT NOT NULL, "branch" TEXT NOT NULL, "origin" TEXT NOT NULL, "agent" TEXT NOT NULL, "session" TEXT NOT NULL, "turn" INTEGER NOT NULL, "at" REAL NOT NULL, "state" TEXT NOT NULL, "reason" TEXT NOT NULL, "status" TEXT NOT NULL, "context" TEXT NOT NULL, "outcome" TEXT NOT NULL, "current" INTEGER NOT NULL, "runs" INTEGER NOT NULL, "resets" REAL NOT NULL, "section" TEXT NOT NULL, "markdown" TEXT NOT NULL, PRIMARY KEY ("id", "branch"));
INSERT INTO "item" VALUES('6a2cf51acbd4','rule','Never edit the generated pages','','user','claude','77777777-7777-7777-7777-777777777777',1,1798222689.9159107,'open','','','','',0,0,0.0,'','');
INSERT INTO "item" VALUES('be6a08e8bd42','request','Add a sitemap. Never edit the generated pages.','main','user','claude','77777777-7777-7777-7777-777777777777',1,1798222689.9160106,'open','','answered','','Done.',1,0,0.0,'','');
INSERT INTO "item" VALUES('7624ddb6615a','goal','Add a sitemap','main','extracted','claude','77777777-7777-7777-7777-777777777777',1,1798222689.9161105,'open','','','','',0,0,0.0,'','');
INSERT INTO "item" VALUES('16c9e6aec35c','todo','Submit the sitemap','main','extracted','claude','77777777-7777-7777-7777-777777777777',1,1798222689.9162104,'open','','','','',0,0,0.0,'','');
INSERT INTO "item" VALUES('95d391cd3ab4','reply','Done.','main','extracted','claude','77777777-7777-7777-7777-777777777777',1,1798222689.916369,'open','','','','',0,0,0.0,'','');
CREATE TABLE "job" ("id" INTEGER NOT NULL PRIMARY KEY, "key" TEXT NOT NULL, "agent" TEXT NOT NULL, "session" TEXT NOT NULL, "event" TEXT NOT NULL, "transcript" TEXT NOT NULL, "size" INTEGER NOT NULL, "root" TEXT NOT NULL, "branch" TEXT NOT NULL, "commit" TEXT NOT NULL, "window" INTEGER NOT NULL, "created" REAL NOT NULL, "state" TEXT NOT NULL DEFAULT 'pending', "read" INTEGER NOT NULL DEFAULT 0, "urgent" INTEGER NOT NULL DEFAULT 0, "attempts" INTEGER NOT NULL DEFAULT 0, "not_before" REAL NOT NULL DEFAULT 0, "error" TEXT NOT NULL DEFAULT '', "run" INTEGER NOT NULL DEFAULT 0);
INSERT INTO "job" VALUES(1,'77777777-7777-7777-7777-777777777777:Stop:1917:1798222689916346271','claude','77777777-7777-7777-7777-777777777777','Stop','@MACHINE@/home/.claude/projects/@SLUG@-home-site/77777777-7777-7777-7777-777777777777.jsonl',1917,'@MACHINE@/home/site','main','368d565cc7447d8969379a47432e3d7d98addab6',0,1798222689.9435017,'done',1,1,0,0.0,'',0);
CREATE TABLE kv (queue text not null, key text not null, value blob not null, primary key(queue, key));
CREATE TABLE "note_file" ("path" TEXT NOT NULL PRIMARY KEY, "seen" TEXT NOT NULL, "agent_edit" REAL NOT NULL);
INSERT INTO "note_file" VALUES('@MACHINE@/home/site/HANDOVER.md','cb7290330ddf06ad',0.0);
CREATE TABLE "revision" ("id" INTEGER NOT NULL PRIMARY KEY, "revision" TEXT NOT NULL, "branch" TEXT NOT NULL, "at" REAL NOT NULL, "cause" TEXT NOT NULL, "text" TEXT NOT NULL, "sources" TEXT NOT NULL, "open_items" TEXT NOT NULL);
INSERT INTO "revision" VALUES(1,'6478925d','main',1798222691.1589,'save (for git)','---
branch: main
status: active
updated: 2026-12-25T18:18:09Z
agent: claude
commit: 368d565
revision: 6478925d
---

# Handover: main

Claude Code finished the latest request.

## Rules

- "Never edit the generated pages"

## Next

- [ ] Submit the sitemap
','{"Claude Code finished the latest request.": ["be6a08e8bd42"], "Submit the sitemap": ["16c9e6aec35c"], "\"Never edit the generated pages\"": ["6a2cf51acbd4"]}','["95d391cd3ab4", "16c9e6aec35c", "be6a08e8bd42", "6a2cf51acbd4"]');
CREATE TABLE "run" ("id" INTEGER NOT NULL PRIMARY KEY, "summarizer" TEXT NOT NULL, "model" TEXT NOT NULL, "state" TEXT NOT NULL, "started" REAL NOT NULL, "seconds" REAL NOT NULL, "prompt" TEXT NOT NULL, "answer" TEXT NOT NULL, "error" TEXT NOT NULL, "tokens_in" INTEGER NOT NULL, "tokens_out" INTEGER NOT NULL, "cost" REAL NOT NULL);
CREATE TABLE schedule (id integer not null primary key, queue text not null, data blob not null, timestamp real not null);
CREATE TABLE "session" ("id" TEXT NOT NULL PRIMARY KEY, "agent" TEXT NOT NULL, "transcript" TEXT NOT NULL, "root" TEXT NOT NULL, "branch" TEXT NOT NULL, "commit" TEXT NOT NULL, "seen" TEXT NOT NULL, "settled" INTEGER NOT NULL, "active" REAL NOT NULL, "cursor" TEXT NOT NULL, "progress" TEXT NOT NULL, "turn" INTEGER NOT NULL, "briefed" REAL NOT NULL, "window" INTEGER NOT NULL, "warned" INTEGER NOT NULL, "checkpoint_at" REAL NOT NULL, "checkpoint_tokens" INTEGER NOT NULL);
INSERT INTO "session" VALUES('77777777-7777-7777-7777-777777777777','claude','@MACHINE@/home/.claude/projects/@SLUG@-home-site/77777777-7777-7777-7777-777777777777.jsonl','@MACHINE@/home/site','main','368d565cc7447d8969379a47432e3d7d98addab6','1917:1798222689916346271:0',1917,1798222690.4096553,'{"offset": 1917, "mark": 3827772376, "at": 1798222689.916269, "state": {"calls": [], "parents": ["root"], "queued": [], "tasks": {}, "cwd": "@MACHINE@/home/site", "session": "77777777-7777-7777-7777-777777777777", "busy": false}, "records": 4, "skipped": 0, "unknown": 0, "partial": false, "helpers": {}}','{"turn": 1, "at": 1798222689.916369, "started": 1798222689.915711, "turn_started": 1798222689.915711, "ending": "answered", "live_turns": [1], "reply": "Done.", "idle": false, "noting": false, "has_goal": true, "todos": [["Submit the sitemap", false]], "tokens": 1000, "window": 0, "size": 1}',1,0.0,0,0,0.0,0);
CREATE TABLE task (id integer not null primary key, queue text not null, data blob not null, priority real not null default 0.0);
CREATE TABLE "turn" ("id" INTEGER NOT NULL PRIMARY KEY, "key" TEXT NOT NULL, "agent" TEXT NOT NULL, "session" TEXT NOT NULL, "number" INTEGER NOT NULL, "branch" TEXT NOT NULL, "commit" TEXT NOT NULL, "at" REAL NOT NULL, "prompt" TEXT NOT NULL, "digest" TEXT NOT NULL, "job" INTEGER);
INSERT INTO "turn" VALUES(1,'fbbe73a4c5c713b8','claude','77777777-7777-7777-7777-777777777777',1,'main','368d565cc7447d8969379a47432e3d7d98addab6',1798222689.915711,'Add a sitemap. Never edit the generated pages.','',NULL);
CREATE TABLE "worktree" ("root" TEXT NOT NULL PRIMARY KEY, "stale" INTEGER NOT NULL, "level" INTEGER NOT NULL, "error" TEXT NOT NULL);
INSERT INTO "worktree" VALUES('@MACHINE@/home/site',0,0,'');
CREATE INDEX schedule_queue_timestamp on schedule (queue, timestamp);
CREATE INDEX task_queue_priority_id on task (queue, priority desc, id);
CREATE INDEX "item_state_branch" ON "item" ("state", "branch");
CREATE UNIQUE INDEX "job_key" ON "job" ("key");
CREATE INDEX "job_state" ON "job" ("state");
CREATE INDEX "job_session_size" ON "job" ("session", "size");
CREATE INDEX "revision_revision" ON "revision" ("revision");
CREATE INDEX "run_started" ON "run" ("started");
CREATE UNIQUE INDEX "turn_key" ON "turn" ("key");
CREATE INDEX "turn_job" ON "turn" ("job");
CREATE INDEX "turn_session_number" ON "turn" ("session", "number");
CREATE INDEX "turn_branch_at" ON "turn" ("branch", "at");
CREATE INDEX "turn_unsent" ON "turn" ("session") WHERE digest != '';
COMMIT;
