SET NAMES utf8mb4;
CREATE TABLE `budan_activity` (
  `at` bigint(20) NOT NULL,
  `process` varchar(36) NOT NULL,
  `received` int(11) NOT NULL,
  `succeeded` int(11) NOT NULL,
  `failed` int(11) NOT NULL,
  `acks_2` int(11) NOT NULL,
  `acks_5` int(11) NOT NULL,
  `acks_10` int(11) NOT NULL,
  `acks_25` int(11) NOT NULL,
  `acks_50` int(11) NOT NULL,
  `acks_100` int(11) NOT NULL,
  `acks_250` int(11) NOT NULL,
  `acks_500` int(11) NOT NULL,
  `acks_1000` int(11) NOT NULL,
  PRIMARY KEY (`at`,`process`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_activity` VALUES
(1740794400000,'e66edf3a-4f9b-4d4a-8200-55dbaf2d9699',2,2,0,0,0,1,1,0,0,0,0,0),
(1740794410000,'e66edf3a-4f9b-4d4a-8200-55dbaf2d9699',6,1,2,0,1,5,0,0,0,0,0,0),
(1740794430000,'5cd5e299-f297-46ef-9230-03b281cc4449',2,0,0,0,0,1,1,0,0,0,0,0),
(1740794440000,'5cd5e299-f297-46ef-9230-03b281cc4449',4,0,0,0,3,1,0,0,0,0,0,0),
(1740794450000,'5cd5e299-f297-46ef-9230-03b281cc4449',2,0,0,0,1,1,0,0,0,0,0,0);
CREATE TABLE `budan_alerts` (
  `id` varchar(32) NOT NULL,
  `told` mediumtext NOT NULL,
  `leased_until` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_alerts` VALUES
('webhook','{\"parked orders\":{\"key\":\"parked orders\",\"kind\":\"parked\",\"count\":5,\"text\":\"Parked orders: 5 (1 × platform shop took no callback, and the callback retries are spent; 1 × every supplier declined, and the recharge retries are spent; 1 × supplier own does not know the request, and might charge a repeat twice)\",\"at\":1740794453781},\"parked messages\":{\"key\":\"parked messages\",\"kind\":\"parked\",\"count\":2,\"text\":\"Parked messages: 2 (1 × app crm did not confirm it, and the retries are spent; 1 × a call of app shop failed, and waits for a re-push)\",\"at\":1740794453781},\"discrepancies\":{\"key\":\"discrepancies\",\"kind\":\"discrepancy\",\"count\":2,\"text\":\"Open discrepancies: 2\",\"at\":1740794453781}}',0);
CREATE TABLE `budan_balances` (
  `supplier` varchar(64) NOT NULL,
  `balance_fen` bigint(20) NOT NULL,
  `checked_at` bigint(20) NOT NULL,
  PRIMARY KEY (`supplier`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_balances` VALUES
('own',123456,1740794453803),
('spare',123456,1740794453803);
CREATE TABLE `budan_breakers` (
  `node` varchar(300) NOT NULL,
  `destination` varchar(96) NOT NULL,
  `is_open` smallint(6) NOT NULL,
  `cause` varchar(1000) NOT NULL,
  `tripped_at` bigint(20) NOT NULL,
  `reported_at` bigint(20) NOT NULL,
  PRIMARY KEY (`node`,`destination`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
CREATE TABLE `budan_discrepancies` (
  `id` varchar(32) NOT NULL,
  `kind` varchar(32) NOT NULL,
  `order_id` varchar(32) DEFAULT NULL,
  `supplier` varchar(64) DEFAULT NULL,
  `request_id` varchar(128) DEFAULT NULL,
  `statement_id` varchar(32) DEFAULT NULL,
  `found_at` bigint(20) NOT NULL,
  `details` mediumtext NOT NULL,
  `closure` mediumtext DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `budan_discrepancies_by_order` (`order_id`),
  KEY `budan_discrepancies_by_request` (`request_id`),
  KEY `budan_discrepancies_by_time` (`found_at`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_discrepancies` VALUES
('7b6e247df03c77ad','status-mismatch','0M7PK1NJBSQZGPAQSF4ON3O4E','own','0M7PK1NJBSQZGPAQSF4ON3O4ELL2F2DB','0M7PK232O0XXRU63SOFCBVKW8',1740794430645,'{\"supplier\":\"own\",\"requestId\":\"0M7PK1NJBSQZGPAQSF4ON3O4ELL2F2DB\",\"orderId\":\"0M7PK1NJBSQZGPAQSF4ON3O4E\",\"platform\":\"shop\",\"outOrderId\":\"billed-as-failed\",\"message\":\"own lists the request as failed, and it is booked as charged here\"}','{\"actor\":\"operator@node-1\",\"note\":\"供应商已更正\",\"at\":1740794433560}'),
('82d8586f279e9fe8','missing-locally',NULL,'own','NOT-FROM-BUDAN-1','0M7PK1Z35EQHQ40K1TP1LV0BW',1740794425497,'{\"supplier\":\"own\",\"requestId\":\"NOT-FROM-BUDAN-1\",\"message\":\"own lists the request as charged, and there is no record of sending it\"}',NULL),
('9a1b5a6243aa0312','amount-mismatch','0M7PK1MRBZTX3NMXFP6K79IQ0','own','0M7PK1MRBZTX3NMXFP6K79IQ0UTGEWD4','0M7PK232O0XXRU63SOFCBVKW8',1740794430645,'{\"supplier\":\"own\",\"requestId\":\"0M7PK1MRBZTX3NMXFP6K79IQ0UTGEWD4\",\"orderId\":\"0M7PK1MRBZTX3NMXFP6K79IQ0\",\"platform\":\"shop\",\"outOrderId\":\"billed-more\",\"message\":\"own lists ¥49.90, and reported ¥49.50 when it charged\",\"listedFen\":4990,\"reportedFen\":4950}',NULL);
CREATE TABLE `budan_history` (
  `position` bigint(20) NOT NULL AUTO_INCREMENT,
  `subject_id` varchar(32) NOT NULL,
  `at` bigint(20) NOT NULL,
  `event` varchar(32) NOT NULL,
  `details` mediumtext NOT NULL,
  PRIMARY KEY (`position`),
  KEY `budan_history_by_subject` (`subject_id`)
) ENGINE=InnoDB AUTO_INCREMENT=43 DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_history` VALUES
(1,'0M7PK1LYZO5C7ETR5N7PH2DS7',1740794408412,'send','{\"supplier\":\"own\",\"requestId\":\"0M7PK1LYZO5C7ETR5N7PH2DS7TVVWG89\",\"answer\":\"charged\",\"supplierOrderId\":\"OWN-100001\",\"costFen\":4950,\"durationMs\":72}'),
(2,'0M7PK1LYZO5C7ETR5N7PH2DS7',1740794408433,'callback','{\"platform\":\"shop\",\"result\":\"succeeded\",\"answer\":\"delivered\",\"durationMs\":11}'),
(3,'0M7PK1MRBZTX3NMXFP6K79IQ0',1740794409349,'send','{\"supplier\":\"own\",\"requestId\":\"0M7PK1MRBZTX3NMXFP6K79IQ0UTGEWD4\",\"answer\":\"charged\",\"supplierOrderId\":\"OWN-100002\",\"costFen\":4950,\"durationMs\":6}'),
(4,'0M7PK1MRBZTX3NMXFP6K79IQ0',1740794409368,'callback','{\"platform\":\"shop\",\"result\":\"succeeded\",\"answer\":\"delivered\",\"durationMs\":5}'),
(5,'0M7PK1NJBSQZGPAQSF4ON3O4E',1740794410364,'send','{\"supplier\":\"own\",\"requestId\":\"0M7PK1NJBSQZGPAQSF4ON3O4ELL2F2DB\",\"answer\":\"charged\",\"supplierOrderId\":\"OWN-100003\",\"costFen\":4950,\"durationMs\":9}'),
(6,'0M7PK1NJBSQZGPAQSF4ON3O4E',1740794410378,'callback','{\"platform\":\"shop\",\"result\":\"succeeded\",\"answer\":\"delivered\",\"durationMs\":2}'),
(7,'0M7PK1OBJTBM7IXAWGSBRJ3GY',1740794411377,'send','{\"supplier\":\"own\",\"requestId\":\"0M7PK1OBJTBM7IXAWGSBRJ3GYQYDC4IZ\",\"answer\":\"declined\",\"reason\":\"final\",\"message\":\"bad-account\",\"durationMs\":13}'),
(8,'0M7PK1OBJTBM7IXAWGSBRJ3GY',1740794411386,'callback','{\"platform\":\"shop\",\"result\":\"failed\",\"answer\":\"delivered\",\"durationMs\":4}'),
(9,'0M7PK1PVM1MO1VM0LXE7URHF1',1740794413395,'send','{\"supplier\":\"own\",\"requestId\":\"0M7PK1PVM1MO1VM0LXE7URHF1X49OI53\",\"answer\":\"charged\",\"supplierOrderId\":\"OWN-100004\",\"costFen\":4950,\"durationMs\":6}'),
(10,'0M7PK1PVM1MO1VM0LXE7URHF1',1740794413412,'callback','{\"platform\":\"shop\",\"result\":\"succeeded\",\"answer\":\"rejected\",\"message\":\"HTTP 409 not now\",\"durationMs\":5}'),
(11,'0M7PK1PVM1MO1VM0LXE7URHF1',1740794413412,'parked','{\"message\":\"platform shop took no callback, and the callback retries are spent\"}'),
(12,'0M7PK1QNL0557D4RXB2ZRQWRR',1740794414392,'send','{\"supplier\":\"own\",\"requestId\":\"0M7PK1QNL0557D4RXB2ZRQWRRWJ39S11\",\"answer\":\"declined\",\"reason\":\"try-another\",\"message\":\"decline\",\"durationMs\":3}'),
(13,'0M7PK1QNL0557D4RXB2ZRQWRR',1740794414392,'parked','{\"message\":\"every supplier declined, and the recharge retries are spent\"}'),
(14,'0M7PK1RFJ3V1UDZC1MG6LDY0B',1740794415408,'send','{\"supplier\":\"own\",\"requestId\":\"0M7PK1RFJ3V1UDZC1MG6LDY0B9OZPTAX\",\"answer\":\"unknown\",\"message\":\"fetch failed\",\"durationMs\":6}'),
(15,'0M7PK1RFJ3V1UDZC1MG6LDY0B',1740794416380,'query','{\"supplier\":\"own\",\"requestId\":\"0M7PK1RFJ3V1UDZC1MG6LDY0B9OZPTAX\",\"answer\":\"not-found\",\"durationMs\":9}'),
(16,'0M7PK1RFJ3V1UDZC1MG6LDY0B',1740794416380,'parked','{\"message\":\"supplier own does not know the request, and might charge a repeat twice\"}'),
(17,'0M7PK1MRBZTX3NMXFP6K79IQ0',1740794430645,'discrepancy','{\"id\":\"9a1b5a6243aa0312\",\"message\":\"own lists ¥49.90, and reported ¥49.50 when it charged\"}'),
(18,'0M7PK1NJBSQZGPAQSF4ON3O4E',1740794430645,'discrepancy','{\"id\":\"7b6e247df03c77ad\",\"message\":\"own lists the request as failed, and it is booked as charged here\"}'),
(19,'0M7PK1NJBSQZGPAQSF4ON3O4E',1740794433560,'operator','{\"action\":\"discrepancy 7b6e247df03c77ad closed\",\"actor\":\"operator@node-1\",\"note\":\"供应商已更正\"}'),
(20,'0M7PK281OWS081TZY4JSQWNHP',1740794436924,'operator','{\"action\":\"imported\",\"actor\":\"operator@node-1\"}'),
(21,'0M7PK281OLX0RH3OLG1BCGYYZ',1740794436924,'operator','{\"action\":\"imported\",\"actor\":\"operator@node-1\"}'),
(22,'0M7PK281OLX0RH3OLG1BCGYYZ',1740794436924,'parked','{\"message\":\"it was imported, and the previous system may have charged it\"}'),
(23,'0M7PK29J19EQFHGXWP6ZG6U6Y',1740794438884,'send','{\"supplier\":\"own\",\"requestId\":\"0M7PK29J19EQFHGXWP6ZG6U6Y31GTSF3\",\"answer\":\"declined\",\"reason\":\"try-another\",\"message\":\"decline\",\"durationMs\":22}'),
(24,'0M7PK2AB51DDJEXQ2O50PX2ZH',1740794439888,'send','{\"supplier\":\"own\",\"requestId\":\"0M7PK2AB51DDJEXQ2O50PX2ZHYNSUFJQ\",\"answer\":\"declined\",\"reason\":\"try-another\",\"message\":\"decline\",\"durationMs\":9}'),
(25,'0M7PK2B3GWVHNZV3C24WAP36B',1740794440885,'send','{\"supplier\":\"own\",\"requestId\":\"0M7PK2B3GWVHNZV3C24WAP36BDRJM2TY\",\"answer\":\"declined\",\"reason\":\"try-another\",\"message\":\"decline\",\"durationMs\":3}'),
(26,'0M7PK2B3GWVHNZV3C24WAP36B',1740794442970,'operator','{\"action\":\"stopped\",\"actor\":\"operator@node-1\",\"note\":\"the buyer is checking the number\"}'),
(27,'0M7PK2B3GWVHNZV3C24WAP36B',1740794442970,'parked','{\"message\":\"by an operator: the buyer is checking the number\"}'),
(28,'0M7PK2CQKRZ69AYR738MKKN3M',1740794443014,'send','{\"supplier\":\"own\",\"requestId\":\"0M7PK2CQKRZ69AYR738MKKN3M6ZVB6BP\",\"answer\":\"charged\",\"supplierOrderId\":\"OWN-100005\",\"costFen\":4950,\"durationMs\":5}'),
(29,'0M7PK2CQKRZ69AYR738MKKN3M',1740794443024,'callback','{\"platform\":\"shop\",\"result\":\"succeeded\",\"answer\":\"rejected\",\"message\":\"HTTP 409 not now\",\"durationMs\":5}'),
(30,'0M7PK2DII8YHDJ623O0H4G3GJ',1740794444023,'send','{\"supplier\":\"own\",\"requestId\":\"0M7PK2DII8YHDJ623O0H4G3GJMGLEGM2\",\"answer\":\"declined\",\"reason\":\"final\",\"message\":\"bad-account\",\"durationMs\":5}'),
(31,'0M7PK2DII8YHDJ623O0H4G3GJ',1740794444034,'callback','{\"platform\":\"shop\",\"result\":\"failed\",\"answer\":\"rejected\",\"message\":\"HTTP 409 not now\",\"durationMs\":3}'),
(32,'0M7PK2EALDLAIYASJSDE8XJL6',1740794445035,'send','{\"supplier\":\"own\",\"requestId\":\"0M7PK2EALDLAIYASJSDE8XJL6OHX7Z2O\",\"answer\":\"pending\",\"supplierOrderId\":\"OWN-100006\",\"costFen\":4950,\"durationMs\":7}'),
(33,'0M7PK2F2M2KPCC2G0VG4ZTX7M',1740794446045,'delivery','{\"answer\":\"confirmed\"}'),
(34,'0M7PK2F3BGBV16MPQQHXXZBXP',1740794446074,'delivery','{\"answer\":\"failed\",\"message\":\"no\"}'),
(35,'0M7PK2F3BGBV16MPQQHXXZBXP',1740794446074,'parked','{\"message\":\"app crm did not confirm it, and the retries are spent\"}'),
(36,'0M7PK2F40WSPTAUJKENIZ72UZ',1740794446093,'delivery','{\"answer\":\"failed\",\"message\":\"no\"}'),
(37,'0M7PK2F40WSPTAUJKENIZ72UZ',1740794446093,'parked','{\"message\":\"app crm did not confirm it, and the retries are spent\"}'),
(38,'0M7PK2F40WSPTAUJKENIZ72UZ',1740794448934,'operator','{\"action\":\"discarded\",\"actor\":\"operator@node-1\",\"note\":\"not needed\"}'),
(39,'0M7PK2HGR0M20ZWEILNMFBKTH',1740794449131,'call','{\"answer\":\"confirmed\",\"durationMs\":12}'),
(40,'0M7PK2HG281A2TKFZFCE0QDF8',1740794449136,'delivery','{\"answer\":\"failed\",\"message\":\"HTTP 500\",\"durationMs\":7}'),
(41,'0M7PK2HHFU1J9GVVF71NJ2WRU',1740794449155,'call','{\"answer\":\"failed\",\"message\":\"timed out\",\"durationMs\":12}'),
(42,'0M7PK2HHFU1J9GVVF71NJ2WRU',1740794449155,'parked','{\"message\":\"a call of app shop failed, and waits for a re-push\"}');
CREATE TABLE `budan_job_runs` (
  `id` varchar(32) NOT NULL,
  `job` varchar(64) NOT NULL,
  `actor` varchar(400) NOT NULL,
  `parameters` mediumtext NOT NULL,
  `started_at` bigint(20) NOT NULL,
  `updated_at` bigint(20) NOT NULL,
  `done` bigint(20) NOT NULL,
  `total` bigint(20) NOT NULL,
  `ending` mediumtext DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_job_runs` VALUES
('0M7PK2IWB47HU8PBI7KULS9RE','check-balances','operator@node-1','{}',1740794450989,1740794451011,0,0,'{\"state\":\"finished\",\"report\":{\"suppliers\":[{\"supplier\":\"own\",\"balanceFen\":123456,\"low\":false,\"error\":null},{\"supplier\":\"spare\",\"balanceFen\":123456,\"low\":false,\"error\":null}],\"failed\":0}}'),
('0M7PK2L0GYEMLQTPM7WU7RDKF','send-alerts','operator@node-1','{}',1740794453729,1740794453821,0,0,'{\"state\":\"finished\",\"report\":{\"alerts\":[{\"key\":\"parked orders\",\"kind\":\"parked\",\"count\":5,\"text\":\"Parked orders: 5 (1 × platform shop took no callback, and the callback retries are spent; 1 × every supplier declined, and the recharge retries are spent; 1 × supplier own does not know the request, and might charge a repeat twice)\",\"state\":\"firing\"},{\"key\":\"parked messages\",\"kind\":\"parked\",\"count\":2,\"text\":\"Parked messages: 2 (1 × app crm did not confirm it, and the retries are spent; 1 × a call of app shop failed, and waits for a re-push)\",\"state\":\"firing\"},{\"key\":\"discrepancies\",\"kind\":\"discrepancy\",\"count\":2,\"text\":\"Open discrepancies: 2\",\"state\":\"firing\"}]}}');
CREATE TABLE `budan_message_log` (
  `id` varchar(32) NOT NULL,
  `sending_id` varchar(32) NOT NULL,
  `message_id` varchar(128) NOT NULL,
  `sender` varchar(64) NOT NULL,
  `app` varchar(64) NOT NULL,
  `topic` varchar(128) NOT NULL,
  `instance` varchar(128) DEFAULT NULL,
  `is_call` smallint(6) NOT NULL,
  `progress` mediumtext NOT NULL,
  `updated_at` bigint(20) NOT NULL,
  `ending` varchar(16) NOT NULL,
  `result` mediumtext DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `budan_message_log_by_message` (`message_id`),
  KEY `budan_message_log_by_app` (`app`,`id`),
  KEY `budan_message_log_by_topic` (`topic`,`id`),
  KEY `budan_message_log_by_sort` (`ending`,`is_call`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_message_log` VALUES
('0M7PK2F2M2KPCC2G0VG4ZTX7M','0M7PK2F2MPLL8YK85BNSROJ90','confirmed','shop','crm','note',NULL,0,'{\"notBefore\":0,\"attempts\":1,\"failures\":0,\"lastError\":null}',1740794446045,'confirmed','{\"ok\":true}'),
('0M7PK2F40WSPTAUJKENIZ72UZ','0M7PK2F406IBZ019DB46FJSOC','discarded','shop','crm','note',NULL,0,'{\"notBefore\":0,\"attempts\":1,\"failures\":1,\"lastError\":\"no\"}',1740794448934,'discarded',NULL),
('0M7PK2HGR0M20ZWEILNMFBKTH','0M7PK2HGRU6H9U26D4SB12WXN','call-succeeded','shop','shop','note',NULL,1,'{\"notBefore\":0,\"attempts\":1,\"failures\":0,\"lastError\":null}',1740794449131,'confirmed','\"paid\"');
CREATE TABLE `budan_messages` (
  `id` varchar(32) NOT NULL,
  `sending_id` varchar(32) NOT NULL,
  `message_id` varchar(128) NOT NULL,
  `sender` varchar(64) NOT NULL,
  `app` varchar(64) NOT NULL,
  `topic` varchar(128) NOT NULL,
  `instance` varchar(128) DEFAULT NULL,
  `is_call` smallint(6) NOT NULL,
  `progress` mediumtext NOT NULL,
  `updated_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `budan_messages_by_message` (`message_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_messages` VALUES
('0M7PK2F3BGBV16MPQQHXXZBXP','0M7PK2F3BFIWXC7WPWOPAKOEK','parked','shop','crm','note',NULL,0,'{\"notBefore\":0,\"attempts\":1,\"failures\":1,\"lastError\":\"no\"}',1740794446074),
('0M7PK2HENL1PKTSJTY3YW2IMI','0M7PK2HENNCPD82B5OX796PEA','pull-claimed','shop','crm','note',NULL,0,'{\"notBefore\":0,\"attempts\":0,\"failures\":0,\"lastError\":null}',1740794449075),
('0M7PK2HFDCC9H30Z61CCX5RXE','0M7PK2HFD27603WZBXIL5ATN5','pull-waiting','shop','crm','note',NULL,0,'{\"notBefore\":0,\"attempts\":0,\"failures\":0,\"lastError\":null}',1740794449081),
('0M7PK2HFO1V7ZL4E6JT6P7001','0M7PK2HFOD40LZL7N4465E56L','delayed','shop','crm','note',NULL,0,'{\"notBefore\":1740798049092,\"attempts\":0,\"failures\":0,\"lastError\":null}',1740794449092),
('0M7PK2HG281A2TKFZFCE0QDF8','0M7PK2HG27JVX8C0XE89AB7SD','push-waiting','shop','erp','note',NULL,0,'{\"notBefore\":0,\"attempts\":1,\"failures\":1,\"lastError\":\"HTTP 500\"}',1740794449136),
('0M7PK2HHFU1J9GVVF71NJ2WRU','0M7PK2HHF35SZOPVN4BS160AX','call-failed','shop','shop','note',NULL,1,'{\"notBefore\":0,\"attempts\":1,\"failures\":1,\"lastError\":\"timed out\"}',1740794449155);
CREATE TABLE `budan_orders` (
  `id` varchar(32) NOT NULL,
  `platform` varchar(64) NOT NULL,
  `out_order_id` varchar(128) NOT NULL,
  `product` varchar(128) NOT NULL,
  `account` varchar(128) NOT NULL,
  `quantity` int(11) NOT NULL,
  `price_fen` bigint(20) DEFAULT NULL,
  `received_at` bigint(20) NOT NULL,
  `trace_id` varchar(32) NOT NULL,
  `terms` mediumtext NOT NULL,
  `status` varchar(32) NOT NULL,
  `supplier` varchar(64) DEFAULT NULL,
  `supplier_identity` varchar(32) DEFAULT NULL,
  `request_id` varchar(32) DEFAULT NULL,
  `request_sent_at` bigint(20) DEFAULT NULL,
  `cost_fen` bigint(20) DEFAULT NULL,
  `callback_failed` smallint(6) NOT NULL,
  `retry_count` int(11) NOT NULL,
  `updated_at` bigint(20) NOT NULL,
  `progress` mediumtext NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `budan_orders_by_number` (`out_order_id`,`platform`),
  KEY `budan_orders_by_account` (`account`),
  KEY `budan_orders_by_arrival` (`received_at`),
  KEY `budan_orders_by_platform` (`platform`,`received_at`),
  KEY `budan_orders_by_supplier` (`supplier`,`status`,`received_at`),
  KEY `budan_orders_by_status` (`status`,`received_at`),
  KEY `budan_orders_by_request_time` (`request_sent_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_orders` VALUES
('0M7PK1LYZO5C7ETR5N7PH2DS7','shop','succeeded','vip','account-succeeded',1,5000,1740794408315,'8c09d3c7fe4a43f6ae375cac159fc98f','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','CHARGED_NOTIFIED','own',NULL,'0M7PK1LYZO5C7ETR5N7PH2DS7TVVWG89',1740794408315,4950,0,0,1740794408433,'{\"deadlineAt\":1740801608315,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":1,\"didLastCallbackFail\":false,\"request\":{\"supplier\":\"own\",\"code\":\"vip\",\"id\":\"0M7PK1LYZO5C7ETR5N7PH2DS7TVVWG89\",\"identity\":\"4a108ecbcecf\",\"step\":\"query\",\"sentAt\":1740794408315,\"lastSentBy\":1740794408412,\"queries\":0,\"supplierOrderId\":\"OWN-100001\",\"costFen\":4950},\"settledAt\":1740794408412}'),
('0M7PK1MRBZTX3NMXFP6K79IQ0','shop','billed-more','vip','account-billed-more',1,5000,1740794409335,'1b3f593e4a6a4a6ebc9010e32ecc0d94','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','CHARGED_NOTIFIED','own',NULL,'0M7PK1MRBZTX3NMXFP6K79IQ0UTGEWD4',1740794409335,4950,0,0,1740794409368,'{\"deadlineAt\":1740801609335,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":1,\"didLastCallbackFail\":false,\"request\":{\"supplier\":\"own\",\"code\":\"vip\",\"id\":\"0M7PK1MRBZTX3NMXFP6K79IQ0UTGEWD4\",\"identity\":\"4a108ecbcecf\",\"step\":\"query\",\"sentAt\":1740794409335,\"lastSentBy\":1740794409349,\"queries\":0,\"supplierOrderId\":\"OWN-100002\",\"costFen\":4950},\"settledAt\":1740794409349}'),
('0M7PK1NJBSQZGPAQSF4ON3O4E','shop','billed-as-failed','vip','account-billed-as-failed',1,5000,1740794410343,'67416b8132f944ed89b04a3ee1924cf0','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','CHARGED_NOTIFIED','own',NULL,'0M7PK1NJBSQZGPAQSF4ON3O4ELL2F2DB',1740794410343,4950,0,0,1740794410378,'{\"deadlineAt\":1740801610343,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":1,\"didLastCallbackFail\":false,\"request\":{\"supplier\":\"own\",\"code\":\"vip\",\"id\":\"0M7PK1NJBSQZGPAQSF4ON3O4ELL2F2DB\",\"identity\":\"4a108ecbcecf\",\"step\":\"query\",\"sentAt\":1740794410343,\"lastSentBy\":1740794410364,\"queries\":0,\"supplierOrderId\":\"OWN-100003\",\"costFen\":4950},\"settledAt\":1740794410364}'),
('0M7PK1OBJTBM7IXAWGSBRJ3GY','shop','declined','vip','account-declined',1,5000,1740794411359,'81e3517b87d5484ba8a055a417f25677','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','FAILED_NOTIFIED','own',NULL,NULL,NULL,NULL,0,0,1740794411386,'{\"deadlineAt\":1740801611359,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":1,\"didLastCallbackFail\":false,\"request\":{\"supplier\":\"own\",\"code\":\"vip\",\"id\":\"0M7PK1OBJTBM7IXAWGSBRJ3GYQYDC4IZ\",\"identity\":\"4a108ecbcecf\",\"step\":\"query\",\"sentAt\":1740794411359,\"lastSentBy\":1740794411377,\"queries\":0},\"settledAt\":1740794411377,\"failure\":\"account-declined\"}'),
('0M7PK1P3KKPO59V4YN898QBJ4','shop','refused','no-such-product','account-refused',1,NULL,1740794412368,'0cd453a785cf4d5681bef9ea85ff0c58','{\"productCode\":\"no-such-product\",\"routes\":[],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\",\"refusal\":\"unknown-product\"}','FAILED_NOTIFIED',NULL,NULL,NULL,NULL,NULL,0,0,1740794412368,'{\"deadlineAt\":1740801612368,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":0,\"didLastCallbackFail\":false}'),
('0M7PK1PVM1MO1VM0LXE7URHF1','shop','parked-untold','vip','account-parked-untold',1,5000,1740794413378,'008c6e38f3fb49aaae96a3613670d2b6','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','CHARGED','own',NULL,'0M7PK1PVM1MO1VM0LXE7URHF1X49OI53',1740794413378,4950,1,0,1740794413412,'{\"deadlineAt\":1740801613378,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":1,\"didLastCallbackFail\":true,\"request\":{\"supplier\":\"own\",\"code\":\"vip\",\"id\":\"0M7PK1PVM1MO1VM0LXE7URHF1X49OI53\",\"identity\":\"4a108ecbcecf\",\"step\":\"query\",\"sentAt\":1740794413378,\"lastSentBy\":1740794413395,\"queries\":0,\"supplierOrderId\":\"OWN-100004\",\"costFen\":4950},\"settledAt\":1740794413395}'),
('0M7PK1QNL0557D4RXB2ZRQWRR','shop','parked-exhausted','scarce','account-parked-exhausted',1,5000,1740794414385,'9417a5d4590d40e2818d29de206cf47b','{\"productCode\":\"scarce\",\"routes\":[{\"supplier\":\"own\",\"code\":\"scarce\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"park\"}','RECEIVED','own',NULL,NULL,NULL,NULL,0,0,1740794414392,'{\"deadlineAt\":1740801614385,\"declinedRounds\":1,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":0,\"didLastCallbackFail\":false,\"request\":{\"supplier\":\"own\",\"code\":\"scarce\",\"id\":\"0M7PK1QNL0557D4RXB2ZRQWRRWJ39S11\",\"identity\":\"4a108ecbcecf\",\"step\":\"query\",\"sentAt\":1740794414385,\"lastSentBy\":1740794414392,\"queries\":0}}'),
('0M7PK1RFJ3V1UDZC1MG6LDY0B','shop','parked-unknown','vip','account-parked-unknown',1,5000,1740794415391,'e206071739e1414985b53a7e686a5a4d','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','CHARGING','own','4a108ecbcecf','0M7PK1RFJ3V1UDZC1MG6LDY0B9OZPTAX',1740794415391,NULL,0,1,1740794416380,'{\"deadlineAt\":1740801615391,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":0,\"didLastCallbackFail\":false,\"request\":{\"supplier\":\"own\",\"code\":\"vip\",\"id\":\"0M7PK1RFJ3V1UDZC1MG6LDY0B9OZPTAX\",\"identity\":\"4a108ecbcecf\",\"step\":\"query\",\"sentAt\":1740794415391,\"lastSentBy\":1740794415408,\"queries\":1}}'),
('0M7PK281OLX0RH3OLG1BCGYYZ','shop','parked-imported','vip','account-parked-imported',1,NULL,1740794436924,'4b59a5ab6f6e4d8ea14a0ecb99566111','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"park\",\"isImported\":true}','CHARGING','(imported)',NULL,NULL,NULL,NULL,0,0,1740794436924,'{\"deadlineAt\":1740801636924,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":0,\"didLastCallbackFail\":false,\"request\":{\"supplier\":\"(imported)\",\"code\":\"vip\",\"id\":\"0M7PK281OLX0RH3OLG1BCGYYZNPZ08UG\",\"identity\":\"(imported)\",\"step\":\"query\",\"sentAt\":1740794436924,\"lastSentBy\":1740794436924,\"queries\":0}}'),
('0M7PK281OWS081TZY4JSQWNHP','shop','imported','vip','account-imported',1,NULL,1740794436924,'e7b86ea7dff645ef88b79b654cb3cc82','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"park\",\"isImported\":true}','CHARGED_NOTIFIED',NULL,NULL,NULL,NULL,NULL,0,0,1740794436924,'{\"deadlineAt\":1740801636924,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":0,\"didLastCallbackFail\":false,\"settledAt\":1740794436924}'),
('0M7PK29J19EQFHGXWP6ZG6U6Y','shop','waiting','vip','account-waiting',1,5000,1740794438845,'3e5f2c3491194d5fa2ca294d85bbb16f','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','RECEIVED','own',NULL,NULL,NULL,NULL,0,0,1740794438884,'{\"deadlineAt\":1740801638845,\"declinedRounds\":1,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":0,\"didLastCallbackFail\":false,\"request\":{\"supplier\":\"own\",\"code\":\"vip\",\"id\":\"0M7PK29J19EQFHGXWP6ZG6U6Y31GTSF3\",\"identity\":\"4a108ecbcecf\",\"step\":\"query\",\"sentAt\":1740794438845,\"lastSentBy\":1740794438884,\"queries\":0}}'),
('0M7PK2AB51DDJEXQ2O50PX2ZH','shop','overdue','vip','account-overdue',1,5000,1740794439857,'16b3f68dd7174130ab1665aea87a3016','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','RECEIVED','own',NULL,NULL,NULL,NULL,0,0,1740794439888,'{\"deadlineAt\":1740801639857,\"declinedRounds\":1,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":0,\"didLastCallbackFail\":false,\"request\":{\"supplier\":\"own\",\"code\":\"vip\",\"id\":\"0M7PK2AB51DDJEXQ2O50PX2ZHYNSUFJQ\",\"identity\":\"4a108ecbcecf\",\"step\":\"query\",\"sentAt\":1740794439857,\"lastSentBy\":1740794439888,\"queries\":0}}'),
('0M7PK2B3GWVHNZV3C24WAP36B','shop','parked-held','vip','account-parked-held',1,5000,1740794440876,'9636e3605cf643ee846d1cedd5682f3f','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','RECEIVED','own',NULL,NULL,NULL,NULL,0,0,1740794442970,'{\"deadlineAt\":1740801640876,\"declinedRounds\":1,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":0,\"didLastCallbackFail\":false,\"request\":{\"supplier\":\"own\",\"code\":\"vip\",\"id\":\"0M7PK2B3GWVHNZV3C24WAP36BDRJM2TY\",\"identity\":\"4a108ecbcecf\",\"step\":\"query\",\"sentAt\":1740794440876,\"lastSentBy\":1740794440885,\"queries\":0},\"hold\":\"by an operator: the buyer is checking the number\"}'),
('0M7PK2CQKRZ69AYR738MKKN3M','shop','charged-untold','vip','account-charged-untold',1,5000,1740794443004,'3bb8b045753d433f8f122aa40dd3f205','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','CHARGED','own',NULL,'0M7PK2CQKRZ69AYR738MKKN3M6ZVB6BP',1740794443004,4950,1,0,1740794443024,'{\"deadlineAt\":1740801643004,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":1,\"didLastCallbackFail\":true,\"request\":{\"supplier\":\"own\",\"code\":\"vip\",\"id\":\"0M7PK2CQKRZ69AYR738MKKN3M6ZVB6BP\",\"identity\":\"4a108ecbcecf\",\"step\":\"query\",\"sentAt\":1740794443004,\"lastSentBy\":1740794443014,\"queries\":0,\"supplierOrderId\":\"OWN-100005\",\"costFen\":4950},\"settledAt\":1740794443014}'),
('0M7PK2DII8YHDJ623O0H4G3GJ','shop','failed-untold','vip','account-failed-untold',1,5000,1740794444010,'6231921878a04b44aeb1727a98642cdb','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','FAILED','own',NULL,NULL,NULL,NULL,1,0,1740794444034,'{\"deadlineAt\":1740801644010,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":1,\"didLastCallbackFail\":true,\"request\":{\"supplier\":\"own\",\"code\":\"vip\",\"id\":\"0M7PK2DII8YHDJ623O0H4G3GJMGLEGM2\",\"identity\":\"4a108ecbcecf\",\"step\":\"query\",\"sentAt\":1740794444010,\"lastSentBy\":1740794444023,\"queries\":0},\"settledAt\":1740794444023,\"failure\":\"account-declined\"}'),
('0M7PK2EALDLAIYASJSDE8XJL6','shop','pending','vip','account-pending',1,5000,1740794445021,'58109908170345f39ea5358528c1e1a8','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','CHARGING','own','4a108ecbcecf','0M7PK2EALDLAIYASJSDE8XJL6OHX7Z2O',1740794445021,4950,0,0,1740794445035,'{\"deadlineAt\":1740801645021,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":0,\"didLastCallbackFail\":false,\"request\":{\"supplier\":\"own\",\"code\":\"vip\",\"id\":\"0M7PK2EALDLAIYASJSDE8XJL6OHX7Z2O\",\"identity\":\"4a108ecbcecf\",\"step\":\"query\",\"sentAt\":1740794445021,\"lastSentBy\":1740794445035,\"queries\":0,\"supplierOrderId\":\"OWN-100006\",\"costFen\":4950}}'),
('0M7PK2L9WWIB7OQTHUI4UOMT3','shop','claimed-charged','vip','account-claimed-charged',1,5000,1740794454068,'37b1fece18bf4c728aa4a405c6108b41','{\"productCode\":\"vip\",\"routes\":[{\"supplier\":\"own\",\"code\":\"vip\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','CHARGING','own','4a108ecbcecf','0M7PK2L9WWIB7OQTHUI4UOMT3AXZLLJW',1740794454068,NULL,0,0,1740794454068,'{\"deadlineAt\":1740801654068,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":0,\"didLastCallbackFail\":false,\"request\":{\"supplier\":\"own\",\"code\":\"vip\",\"id\":\"0M7PK2L9WWIB7OQTHUI4UOMT3AXZLLJW\",\"identity\":\"4a108ecbcecf\",\"step\":\"send\",\"sentAt\":1740794454068,\"lastSentBy\":1740794574068,\"queries\":0}}'),
('0M7PK2M1UYP383R70SQWLVTFU','shop','claimed-unsent','gift','account-claimed-unsent',1,5000,1740794455074,'5a81b3108f3b4dca83f12430bb6d98e7','{\"productCode\":\"gift\",\"routes\":[{\"supplier\":\"spare\",\"code\":\"gift\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','CHARGING','spare','ca41fda7fa32','0M7PK2M1UYP383R70SQWLVTFU336G2UB',1740794455074,NULL,0,0,1740794455074,'{\"deadlineAt\":1740801655074,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":0,\"didLastCallbackFail\":false,\"request\":{\"supplier\":\"spare\",\"code\":\"gift\",\"id\":\"0M7PK2M1UYP383R70SQWLVTFU336G2UB\",\"identity\":\"ca41fda7fa32\",\"step\":\"send\",\"sentAt\":1740794455074,\"lastSentBy\":1740794575074,\"queries\":0}}'),
('0M7PK2QP29CEBLEZ2JBMDWINV','shop','paused','gift','account-paused',1,5000,1740794461094,'5f2d201b1555444c9a94f244fec6460d','{\"productCode\":\"gift\",\"routes\":[{\"supplier\":\"spare\",\"code\":\"gift\"}],\"deadlineMs\":7200000,\"whenExhausted\":\"fail\"}','RECEIVED','spare',NULL,NULL,NULL,NULL,0,0,1740794461094,'{\"deadlineAt\":1740801661094,\"declinedRounds\":0,\"round\":{\"tried\":[],\"wasDeclined\":false},\"callbacks\":0,\"didLastCallbackFail\":false}');
CREATE TABLE `budan_pauses` (
  `destination` varchar(96) NOT NULL,
  `actor` varchar(400) NOT NULL,
  `note` varchar(500) DEFAULT NULL,
  `at` bigint(20) NOT NULL,
  PRIMARY KEY (`destination`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_pauses` VALUES
('supplier:spare','operator@node-1','waiting for a top-up',1740794458275);
CREATE TABLE `budan_processes` (
  `name` varchar(300) NOT NULL,
  `seen_at` bigint(20) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_processes` VALUES
('node-1:10058',1740794458836);
CREATE TABLE `budan_retry_records` (
  `id` varchar(32) NOT NULL,
  `kind` varchar(16) NOT NULL,
  `destination` varchar(96) NOT NULL,
  `lane` varchar(270) NOT NULL,
  `due_at` bigint(20) DEFAULT NULL,
  `expires_at` bigint(20) DEFAULT NULL,
  `retry_count` int(11) NOT NULL,
  `follows_setback` smallint(6) NOT NULL,
  `token` varchar(32) DEFAULT NULL,
  `woken` smallint(6) NOT NULL,
  `parked_reason` varchar(1000) DEFAULT NULL,
  `version` int(11) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `budan_records_by_due_time` (`kind`,`destination`,`lane`,`due_at`),
  KEY `budan_records_by_destination` (`kind`,`destination`,`id`),
  KEY `budan_records_by_expiry` (`kind`,`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_retry_records` VALUES
('0M7PK1PVM1MO1VM0LXE7URHF1','order','platform:shop','retry',NULL,NULL,0,1,NULL,0,'platform shop took no callback, and the callback retries are spent',3),
('0M7PK1QNL0557D4RXB2ZRQWRR','order','supplier:own','retry',NULL,NULL,0,1,NULL,0,'every supplier declined, and the recharge retries are spent',2),
('0M7PK1RFJ3V1UDZC1MG6LDY0B','order','supplier:own','retry',NULL,NULL,1,1,NULL,0,'supplier own does not know the request, and might charge a repeat twice',4),
('0M7PK281OLX0RH3OLG1BCGYYZ','order','none','retry',NULL,NULL,0,0,NULL,0,'it was imported, and the previous system may have charged it',1),
('0M7PK29J19EQFHGXWP6ZG6U6Y','order','supplier:own','restart',1740794740154,1740801638845,0,1,NULL,0,NULL,2),
('0M7PK2AB51DDJEXQ2O50PX2ZH','order','supplier:own','restart',1740794758029,1740801639857,0,1,NULL,0,NULL,2),
('0M7PK2B3GWVHNZV3C24WAP36B','order','supplier:own','retry',NULL,NULL,0,1,NULL,0,'by an operator: the buyer is checking the number',3),
('0M7PK2CQKRZ69AYR738MKKN3M','order','platform:shop','retry',1740794744122,NULL,0,1,NULL,0,NULL,3),
('0M7PK2DII8YHDJ623O0H4G3GJ','order','platform:shop','retry',1740794762246,NULL,0,1,NULL,0,NULL,3),
('0M7PK2EALDLAIYASJSDE8XJL6','order','supplier:own','retry',1740794772286,NULL,0,1,NULL,0,NULL,2),
('0M7PK2F3BGBV16MPQQHXXZBXP','message','app:crm','retry',NULL,NULL,0,1,NULL,0,'app crm did not confirm it, and the retries are spent',3),
('0M7PK2HENL1PKTSJTY3YW2IMI','message','app:crm','tray:	note',1740794569075,1740794569075,0,0,'0M7PK2HF79O51P9STJU1DDPR9',0,NULL,2),
('0M7PK2HFDCC9H30Z61CCX5RXE','message','app:crm','tray:	note',1740794449081,NULL,0,0,NULL,0,NULL,1),
('0M7PK2HFO1V7ZL4E6JT6P7001','message','app:crm','tray:	note',1740798049092,NULL,0,0,NULL,0,NULL,1),
('0M7PK2HG281A2TKFZFCE0QDF8','message','app:erp','retry',1740794576878,NULL,0,1,NULL,0,NULL,2),
('0M7PK2HHFU1J9GVVF71NJ2WRU','message','app:shop','retry',NULL,NULL,0,1,NULL,0,'a call of app shop failed, and waits for a re-push',1),
('0M7PK2L9WWIB7OQTHUI4UOMT3','order','supplier:own','retry',1740794574068,NULL,0,0,'0M7PK2L9W7P69FCNWH2NQ1G9M',0,NULL,1),
('0M7PK2M1UYP383R70SQWLVTFU','order','supplier:spare','retry',1740794575074,NULL,0,0,'0M7PK2M1UJQBV32LJA815K6SW',0,NULL,1),
('0M7PK2QP29CEBLEZ2JBMDWINV','order','supplier:spare','new',1740794461094,1740801661094,0,0,NULL,0,NULL,1);
CREATE TABLE `budan_schema` (
  `version` int(11) NOT NULL,
  PRIMARY KEY (`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_schema` VALUES
(1);
CREATE TABLE `budan_sendings` (
  `id` varchar(32) NOT NULL,
  `message_id` varchar(128) NOT NULL,
  `sender` varchar(64) NOT NULL,
  `digest` varchar(64) NOT NULL,
  `recipients` mediumtext NOT NULL,
  `terms` mediumtext NOT NULL,
  `payload` mediumtext NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `budan_sendings_by_message` (`message_id`,`sender`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_sendings` VALUES
('0M7PK2F2MPLL8YK85BNSROJ90','confirmed','shop','om22qjlBUH_ndHMpz-n0edj2JDTIPB_de_NOt7af1QU','[\"crm\"]','{\"sentAt\":1740794446030,\"traceId\":\"7812536616c6439095c05bcc69a55f7a\",\"policy\":{\"delayMs\":120000,\"multiplier\":2,\"maxRetries\":3}}','{\"id\":\"confirmed\",\"text\":\"话费 🙂\"}'),
('0M7PK2F3BFIWXC7WPWOPAKOEK','parked','shop','8F-HOlHGp0xqNZ4Rkc6r5wMYfuupW7xFYknrHdCXub0','[\"crm\"]','{\"sentAt\":1740794446055,\"traceId\":\"692be9d9a39d4f1d816e14798f6b0e43\",\"policy\":{\"delayMs\":120000,\"multiplier\":2,\"maxRetries\":0}}','{\"id\":\"parked\",\"text\":\"话费 🙂\"}'),
('0M7PK2F406IBZ019DB46FJSOC','discarded','shop','TeIMawHndNzb6hC5uhTbszropUQROBIqaKqVIyq7EdQ','[\"crm\"]','{\"sentAt\":1740794446080,\"traceId\":\"4a3ba006bd8d4f1096448d0ec0a82c2a\",\"policy\":{\"delayMs\":120000,\"multiplier\":2,\"maxRetries\":0}}','{\"id\":\"discarded\",\"text\":\"话费 🙂\"}'),
('0M7PK2HENNCPD82B5OX796PEA','pull-claimed','shop','s5ehIM__ALXJkmq_3Fcc4JxBgJ3JJuy8cnX5OSMkmzM','[\"crm\"]','{\"sentAt\":1740794449055,\"traceId\":\"6e15723cb4cf40388534d09e239e9eec\",\"policy\":{\"delayMs\":120000,\"multiplier\":2,\"maxRetries\":3}}','{\"id\":\"pull-claimed\",\"text\":\"话费 🙂\"}'),
('0M7PK2HFD27603WZBXIL5ATN5','pull-waiting','shop','Gy7Y53ClGxzDhrnLvriTtnBC38IXzmYYbZTv8O_7OJo','[\"crm\"]','{\"sentAt\":1740794449081,\"traceId\":\"3e6da926f3f6416cbfc25d682b0586e3\",\"policy\":{\"delayMs\":120000,\"multiplier\":2,\"maxRetries\":3}}','{\"id\":\"pull-waiting\",\"text\":\"话费 🙂\"}'),
('0M7PK2HFOD40LZL7N4465E56L','delayed','shop','Q0bQDn8arbNc2C2GmrmydAUkw7EflSbdCrwwEmWj73o','[\"crm\"]','{\"sentAt\":1740794449092,\"traceId\":\"47a287717c09468b95f25b0e6c4d63f6\",\"policy\":{\"delayMs\":120000,\"multiplier\":2,\"maxRetries\":3}}','{\"id\":\"delayed\",\"text\":\"话费 🙂\"}'),
('0M7PK2HG27JVX8C0XE89AB7SD','push-waiting','shop','b7JXSEjWOikwdV77A1mU-GsoNchGm56tw_9B9CWq5gI','[\"erp\"]','{\"sentAt\":1740794449106,\"traceId\":\"97a088a654e24315bd18b5b46c3b4571\",\"policy\":{\"delayMs\":120000,\"multiplier\":2,\"maxRetries\":3}}','{\"id\":\"push-waiting\",\"text\":\"话费 🙂\"}'),
('0M7PK2HGRU6H9U26D4SB12WXN','call-succeeded','shop','PEmUP8iEEWYxaIM0bJzPa0vK0QMOAdwi2n4jzZPmkyk','[\"shop\"]','{\"sentAt\":1740794449131,\"traceId\":\"8c0d7ea671e0431f890f9a21b06d64f5\",\"policy\":{\"delayMs\":120000,\"multiplier\":2,\"maxRetries\":3},\"call\":{\"provider\":\"bank\",\"direction\":\"out\",\"operation\":\"pay\",\"durationMs\":12,\"isAutomatic\":false}}','{\"id\":\"call-succeeded\",\"text\":\"话费 🙂\"}'),
('0M7PK2HHF35SZOPVN4BS160AX','call-failed','shop','nP7Za6aLsUM4uwdyk9on--ma1US1v-v8frO1tix624c','[\"shop\"]','{\"sentAt\":1740794449155,\"traceId\":\"05fa2637c58c4d8eaf42205cc4d68700\",\"policy\":{\"delayMs\":120000,\"multiplier\":2,\"maxRetries\":3},\"call\":{\"provider\":\"bank\",\"direction\":\"out\",\"operation\":\"pay\",\"durationMs\":12,\"isAutomatic\":false}}','{\"id\":\"call-failed\",\"text\":\"话费 🙂\"}');
CREATE TABLE `budan_statement_lines` (
  `statement_id` varchar(32) NOT NULL,
  `request_id` varchar(128) NOT NULL,
  `line` int(11) NOT NULL,
  `meaning` varchar(16) NOT NULL,
  `amount_fen` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`statement_id`,`request_id`,`line`),
  KEY `budan_lines_by_request` (`request_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_statement_lines` VALUES
('0M7PK1Z35EQHQ40K1TP1LV0BW','NOT-FROM-BUDAN-1',3,'charged',4950),
('0M7PK232O0XXRU63SOFCBVKW8','0M7PK1LYZO5C7ETR5N7PH2DS7TVVWG89',3,'charged',4950),
('0M7PK232O0XXRU63SOFCBVKW8','0M7PK1MRBZTX3NMXFP6K79IQ0UTGEWD4',4,'charged',4990),
('0M7PK232O0XXRU63SOFCBVKW8','0M7PK1NJBSQZGPAQSF4ON3O4ELL2F2DB',5,'failed',4950);
CREATE TABLE `budan_statements` (
  `id` varchar(32) NOT NULL,
  `supplier` varchar(64) NOT NULL,
  `first_day` varchar(10) NOT NULL,
  `last_day` varchar(10) NOT NULL,
  `state` varchar(16) NOT NULL,
  `line_count` int(11) NOT NULL,
  `digest` varchar(64) NOT NULL,
  `held_count` int(11) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 /*M! COLLATE=utf8mb4_nopad_bin */ /*!80017 COLLATE=utf8mb4_0900_bin */;
INSERT INTO `budan_statements` VALUES
('0M7PK1Z35EQHQ40K1TP1LV0BW','own','2025-02-28','2025-02-28','current',1,'I0cqFG2BF-q2ylFH8OE2csYLCA3JKEIZw5XtCtVJ9eQ',0),
('0M7PK232O0XXRU63SOFCBVKW8','own','2025-03-01','2025-03-01','current',3,'78GPmS1Vm6DmivBYTRCYeph49kC4ZIMIRi6GnTAji5o',2);
