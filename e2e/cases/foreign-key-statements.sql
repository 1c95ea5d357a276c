-- Foreign key actions set off by REPLACE, upserts, multi-table deletes, savepoints, XA and compressed transactions, through a diamond and a self-reference.
-- phase: before
CREATE TABLE p (id INT PRIMARY KEY, code VARCHAR(9) UNIQUE);
CREATE TABLE l (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE r (id INT PRIMARY KEY, code VARCHAR(9), FOREIGN KEY (code) REFERENCES p (code) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE d (id INT PRIMARY KEY, l INT, r INT, FOREIGN KEY (l) REFERENCES l (id) ON DELETE SET NULL, FOREIGN KEY (r) REFERENCES r (id) ON DELETE CASCADE);
CREATE TABLE e (id INT PRIMARY KEY, boss INT, FOREIGN KEY (boss) REFERENCES e (id) ON DELETE SET NULL);
INSERT INTO p VALUES (1,'a'),(2,'b'),(3,'c'),(4,'d'),(5,'e'),(6,'f'),(7,'g'),(8,'h');
INSERT INTO l SELECT id,id FROM p;
INSERT INTO r SELECT id,UPPER(code) FROM p;
INSERT INTO d SELECT id,id,1+id%8 FROM p;
INSERT INTO e VALUES (1,NULL),(2,1),(3,2),(4,3),(5,3);
-- phase: after
REPLACE INTO p VALUES (1,'z');
INSERT INTO p VALUES (2,'q') ON DUPLICATE KEY UPDATE id=20, code='B';
REPLACE INTO p VALUES (30,'c');
DELETE p, e FROM p JOIN e ON e.id=p.id-2 WHERE p.id=4;
DELETE FROM e WHERE id IN (1,3);
BEGIN;
SAVEPOINT s;
DELETE FROM p WHERE id=5;
ROLLBACK TO s;
DELETE FROM p WHERE id=6;
INSERT INTO p VALUES (6,'f');
INSERT INTO l VALUES (66,6);
COMMIT;
XA START 'fkx';
DELETE FROM p WHERE id=7;
XA END 'fkx';
XA PREPARE 'fkx';
XA COMMIT 'fkx';
/*!80020 SET binlog_transaction_compression=ON */;
UPDATE p SET id=id+100;
