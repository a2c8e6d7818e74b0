BEGIN TRANSACTION;
CREATE TABLE answers (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "answers" VALUES('batch-reader-answer-2332589a08b728e748297a7fb37c0a19f505c00823e4e13155ec1f5a3dd97bdc','[null, null, false]');
INSERT INTO "answers" VALUES('batch-reader-answer-a998f41d025814afce543043dabfb623f2cd83ae2b707adc873c0e4c16306f7a','["yes", "The port was sued twice.", false]');
INSERT INTO "answers" VALUES('batch-reader-answer-90048b290679f492b37348bbeab9fc08248a14d5e29585d34e4538b0d730e0c8','[null, null, false]');
INSERT INTO "answers" VALUES('batch-reader-answer-c7e0ab0cc31477d7d1e7e882fe3a3c7b090570d949d9282db3684302cedf9939','["twice", "The port was sued twice.", false]');
COMMIT;
