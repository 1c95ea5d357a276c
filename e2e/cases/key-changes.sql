-- A table gains, changes and loses its key through index statements, with changes in between.
-- phase: before
CREATE TABLE t (a INT NOT NULL, b INT NOT NULL, v INT);
INSERT INTO t VALUES (1,1,1),(2,2,2),(3,3,3);
-- phase: after
CREATE UNIQUE INDEX ua ON t (a);
UPDATE t SET v=9 WHERE a=1;
CREATE UNIQUE INDEX ub ON t (b);
DROP INDEX ua ON t;
INSERT INTO t VALUES (1,7,1);
UPDATE t SET b=8 WHERE b=2;
DROP INDEX ub ON t;
INSERT INTO t SELECT * FROM t;
DELETE FROM t WHERE a=3 LIMIT 1;
REPAIR TABLE t;
CHECK TABLE t;
OPTIMIZE TABLE t;
