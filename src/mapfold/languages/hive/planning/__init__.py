"""From a query's tree to relations: names are resolved, and Hive's typing rules applied."""
