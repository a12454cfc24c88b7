BEGIN TRANSACTION;
CREATE TABLE fills (
        profile TEXT NOT NULL, user_id TEXT NOT NULL, day TEXT NOT NULL, time TEXT,
        id TEXT NOT NULL, order_id TEXT NOT NULL, trade_id TEXT NOT NULL, side TEXT NOT NULL,
        product TEXT NOT NULL, quantity INTEGER NOT NULL, price TEXT, multiplier INTEGER, isin TEXT,
        PRIMARY KEY (profile, user_id, day, id, order_id, trade_id)
    ) WITHOUT ROWID;
INSERT INTO "fills" VALUES('personal','PRACTICE','2027-01-05','10:30:02','NSE:INFY','270105000000001','10000002','BUY','CNC',10,'1500',1,'INE009A01021');
CREATE TABLE readings (
        profile TEXT NOT NULL, user_id TEXT NOT NULL, day TEXT NOT NULL, read_at TEXT NOT NULL,
        PRIMARY KEY (profile, user_id, day)
    ) WITHOUT ROWID
    ;
INSERT INTO "readings" VALUES('personal','PRACTICE','2027-01-05','2027-01-05 10:30:02');
COMMIT;
PRAGMA user_version = 2;
