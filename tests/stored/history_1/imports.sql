BEGIN TRANSACTION;
CREATE TABLE corrections (
        number INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, symbol TEXT NOT NULL,
        day TEXT NOT NULL, quantity TEXT NOT NULL, per TEXT, price TEXT, value_in_2018 TEXT
    );
INSERT INTO "corrections" VALUES(1,'lot','ACME','2016-03-01','5',NULL,'40','60');
INSERT INTO "corrections" VALUES(2,'split','ACME','2026-08-03','2','1',NULL,NULL);
INSERT INTO "corrections" VALUES(3,'bonus','ACME','2026-09-01','1','1',NULL,NULL);
CREATE TABLE imports (
        number INTEGER PRIMARY KEY AUTOINCREMENT, imported_at TEXT NOT NULL,
        digest TEXT NOT NULL UNIQUE, heading TEXT NOT NULL, body BLOB NOT NULL
    );
INSERT INTO "imports" VALUES(1,'2027-01-05T10:30:03+05:30','tradebook AB1234 2026-07-01 to 2027-01-04 (''shares'',) 5501885e9a456d143188aab97d24249f0ec71769c0029c2a78bb17665a918a77','{"kind":"tradebook","client_id":"AB1234","first_day":"2026-07-01","last_day":"2027-01-04","topics":["shares"],"rows":1,"remarks":[]}',CAST('{"charges":{},"fills":{"day":["2026-07-06"],"time":["10:00:00"],"segment":["shares"],"symbol":["ACME"],"isin":["INE000A01011"],"exchange":["NSE"],"series":["EQ"],"is_buy":[true],"quantity":["10.000000"],"price":["100.50"],"trade_id":["0000000001"],"order_id":["1200000000000001"]}}' AS BLOB));
INSERT INTO "imports" VALUES(2,'2027-01-05T10:30:04+05:30','tax_pnl AB1234 2026-04-01 to 2026-06-30 (''shares'', ''dividends'') 3cb8e0eec49fce91749b731b35e0ab5dfaa984daae83cba008dda09b6ec4dab2','{"kind":"tax_pnl","client_id":"AB1234","first_day":"2026-04-01","last_day":"2026-06-30","topics":["shares","dividends"],"rows":1,"remarks":[]}',CAST('{"charges":{"shares":"17"},"exits":{"day":["2026-06-01"],"entry_day":["2026-04-06"],"segment":["shares"],"gain_class":["short_term"],"symbol":["INFY"],"isin":["INE009A01021"],"quantity":["1"],"buy_value":["1400"],"sell_value":["1600.5"],"profit":["200.5"],"taxable_profit":["200.5"],"charges":["3"],"stt":["2"]},"dividends":{"day":["2026-05-04"],"segment":["shares"],"symbol":["INFY"],"isin":["INE009A01021"],"amount":["40"]},"debits":{"day":["2026-06-01"],"segment":["shares"],"symbol":[""],"isin":[""],"amount":["15.34"]}}' AS BLOB));
INSERT INTO "imports" VALUES(3,'2027-01-05T10:30:05+05:30','holdings AB1234 on 2027-01-04 (''shares'',) 300d652125506fb93902c902bb2e048dc464eba25c987bcb0216686a9c2407ba','{"kind":"holdings","client_id":"AB1234","first_day":"2027-01-04","last_day":"2027-01-04","topics":["shares"],"rows":1,"remarks":[]}',CAST('{"charges":{},"holdings":{"segment":["shares"],"symbol":["ACME"],"isin":["INE000A01011"],"category":["SOFTWARE"],"quantity":["60"],"pledged":["0"],"long_term":["0"],"average_price":["20.08"],"close_price":["30"]}}' AS BLOB));
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('imports',3);
INSERT INTO "sqlite_sequence" VALUES('corrections',3);
COMMIT;
PRAGMA user_version = 1;
