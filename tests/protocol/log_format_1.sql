-- A log as format 1 wrote it. Never change this file: every later release must open it whole.
PRAGMA user_version = 1;
CREATE TABLE lectures (
    code TEXT PRIMARY KEY, token_hash TEXT NOT NULL UNIQUE, ended INTEGER NOT NULL, record TEXT NOT NULL);
CREATE INDEX running_lectures ON lectures (code) WHERE NOT ended;
CREATE TABLE events (
    cursor INTEGER PRIMARY KEY AUTOINCREMENT, code TEXT NOT NULL, channel TEXT NOT NULL, segment INTEGER NOT NULL,
    final INTEGER NOT NULL, event TEXT NOT NULL, UNIQUE (code, channel, segment));
CREATE INDEX events_in_order ON events (code, channel, cursor);
CREATE TABLE viewers (
    code TEXT NOT NULL, channel TEXT NOT NULL, display TEXT NOT NULL, count INTEGER NOT NULL, expires REAL NOT NULL,
    PRIMARY KEY (code, channel, display));
INSERT INTO lectures VALUES ('ABCD-EFGH-JK01', 'hash', 0, '{"code":"ABCD-EFGH-JK01","token_hash":"hash","title":"Brücken","source":"de","targets":["en"],"started":1799000000.0,"finished":2.5,"next_segment":1,"ended":false}');
INSERT INTO events VALUES (2, 'ABCD-EFGH-JK01', '', -1, 0, '{"type":"status","title":"Brücken","source":"de","languages":[{"code":"de","name":"Deutsch","right_to_left":false},{"code":"en","name":"English","right_to_left":false}],"state":"live"}');
INSERT INTO events VALUES (5, 'ABCD-EFGH-JK01', 'de', 0, 1, '{"type":"segment","lang":"de","segment":0,"committed":"Guten Morgen.","draft":"","final":true,"start":0.5,"end":2.5}');
INSERT INTO events VALUES (6, 'ABCD-EFGH-JK01', 'en', 0, 1, '{"type":"segment","lang":"en","segment":0,"committed":"Good morning.","draft":"","final":true,"start":0.5,"end":2.5}');
INSERT INTO events VALUES (7, 'ABCD-EFGH-JK01', 'de', 1, 0, '{"type":"segment","lang":"de","segment":1,"committed":"Ein","draft":"Graph","final":false,"start":2.5,"end":3.5}');
