CREATE TABLE session(source TEXT, origin_us INT, window_start INT, window_end INT, build TEXT,
finished INT, datagrams INT, duration_us INT, outcome TEXT);
CREATE TABLE runs(id INTEGER PRIMARY KEY, name TEXT, source TEXT, client TEXT, build TEXT,
settings TEXT, content TEXT, frames INT, digest TEXT, events INT, summary TEXT);
CREATE TABLE hook_totals(run INT, hook TEXT, count INT);
CREATE TABLE chunks(id INTEGER PRIMARY KEY, run INT, stream TEXT, first INT, count INT,
size INT, checksum INT, data BLOB, UNIQUE(run, stream, first));
CREATE TABLE pictures(run INT, name TEXT, size INT, checksum INT, data BLOB);
CREATE TABLE packed(key INTEGER PRIMARY KEY, size INT, checksum INT, data BLOB);
