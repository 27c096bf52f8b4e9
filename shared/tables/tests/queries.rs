use moratus_core::problem::{Code, Problem};
use moratus_tables::{Answer, Cell, Table, load, query};
use serde_json::{Value, json};

/// Rows are parted by `;` and cells by `|`. A cell that starts with `↑` is merged down from above, and
/// a table whose first name is `csv` was parted by commas.
fn ask(table: &str, sql: &str) -> Result<Answer, Problem> {
    let cell = |text| Cell {
        text: str::trim_start_matches(text, '↑'),
        number: None,
        is_from_above: text.starts_with('↑'),
    };
    let cells = |row| Vec::from_iter(str::split(row, '|').map(cell));
    let rows = Vec::from_iter(table.split(';').map(cells));
    let table = Table {
        title: String::new(),
        width: rows[0].len(),
        header_rows: 1,
        rows: Box::new(|visit| _ = rows.iter().all(|row| visit(row))),
        is_cut: table.ends_with('…'),
        has_decimal_point: table.starts_with("csv"),
    };
    query(&load(vec![table]).unwrap().image, sql)
}

fn rows(table: &str, sql: &str) -> Value {
    json!(ask(table, sql).unwrap().rows)
}

#[test]
fn a_last_row_with_no_label_that_dwarfs_the_rest_is_a_total_that_has_gone_stale() {
    let table = format!("İl|Tutar;{}|90", "Muş|10;".repeat(12));
    assert_eq!(rows(&table, "SELECT sum(Tutar) FROM t1"), json!([[120]]));
}

#[test]
fn every_way_of_writing_a_table_gives_the_same_sums() {
    for table in [
        "İl|Tutar;Iğdır|1234.5;Iğdır|-34;Muş|2000",
        "İl|Tutar;Iğdır|1.234,50;Iğdır|-34,00;Muş|2.000",
        "İl|Tutar;Iğdır|$1,234.50;Iğdır|$ (34.00);Muş|$2,000;Muş|$ -",
        "İl|Tutar;Iğdır|1 234,5 TL;Iğdır|(34 TL);Muş|₺2.000;Muş|n/a",
        "İl|Tutar;Iğdır|1'234.5 kg;Iğdır|34- kg;Muş|2000 kg",
        "İl|Tutar;Iğdır|1234.5 ^(1);Iğdır|-34^a;Muş|2000 ^(r)",
        "İl|Tutar;Iğdır|1234.5*;IĞDIR|−34;Muş|2e+3",
        "İl|Tutar;Iğdır|1234.5;Iğdır|-34;İl|Tutar;Muş|2000;TOPLAM|3200.5",
        "İl|Tutar;Iğdır|1234.5;Iğdır|-34;Muş|2000;|3200.5",
        "İl|Tutar;Total|3200.5;Iğdır|1234.5;Iğdır|-34;Muş|2000;Average|1066.83",
        "İl|Tutar;Iğdır|1234.5;Iğdır|-34;Iğdır Toplamı|1200.5;Muş|2000;Muş Toplamı|2000;Genel Toplam|3200.5",
        "İl|Ay|Tutar;Iğdır|Ocak|1234.5;|Şubat|-34;Muş|Ocak|1500;|Şubat|500",
    ] {
        let answer = ask(table, "SELECT İl, sum(Tutar) FROM t1 GROUP BY 1").unwrap();
        assert_eq!(
            json!(answer.rows),
            json!([["Iğdır", 1200.5], ["Muş", 2000]]),
            "{table}"
        );
        assert!(answer.warnings.is_empty(), "{table}");
    }
}

#[test]
fn a_column_is_read_by_its_own_cells_and_then_by_the_table() {
    for (table, expected) in [
        ("a;2.213.964;209.738", json!([2213964, 209738])),
        ("a;950;1.234;12.500", json!([950, 1234, 12500])),
        ("a|b;1.234|2,5", json!([1234])),
        ("a|b;1.234|2,5;2.5|1", json!([1.234, 2.5])),
        ("a;%18,5;7%", json!([0.185, 0.07])),
        (
            "a;01/02/2024;13/02/2024 08:30",
            json!(["2024-02-01", "2024-02-13 08:30:00"]),
        ),
        (
            "a;5 Şubat 2024;Jan 5, 2024;05-DEC-2024",
            json!(["2024-02-05", "2024-01-05", "2024-12-05"]),
        ),
        ("a;06420;34000", json!(["06420", "34000"])),
        (
            "a;1.2.3;10^6;3-5;12E3",
            json!(["1.2.3", "10^6", "3-5", "12E3"]),
        ),
    ] {
        let found = ask(table, "SELECT a FROM t1").unwrap().rows.concat();
        assert_eq!(json!(found), expected, "{table}");
    }
}

#[test]
fn what_would_give_a_wrong_sum_names_its_cause() {
    for (table, cause) in [
        ("a;1.234;5.678", "`1.234` can be read in two ways"),
        ("a;1.2 million;500 thousand", "is text"),
        ("a;1;…", "too large"),
        ("b;1", "no such column"),
    ] {
        let problem = ask(table, "SELECT sum(\"a\") FROM t1").unwrap_err();
        assert!(problem.message.contains(cause), "{problem:?}");
    }
    assert_eq!(
        rows("a;1.234;5.678", "SELECT sum(\"a [decimal comma]\") FROM t1"),
        json!([[6912]])
    );
    for (table, sum, code) in [
        ("b|a;x|10;y|20;z|about 5", 30, "cells_skipped"),
        ("b|a;x|$10;y|€20", 30, "mixed_currencies"),
        ("b|a;Shell|380;Total|200;BP|210", 790, "total_counted"),
        ("b|a|;x|1|;y|2|;z|3|500", 6, "uneven_rows"),
    ] {
        let answer = ask(table, "SELECT sum(a) FROM t1").unwrap();
        assert_eq!(
            (json!(answer.rows), &*answer.warnings[0].code),
            (json!([[sum]]), code)
        );
    }
    assert!(
        ask("b|a;x|10;y|20;z|?", "SELECT count(b) FROM t1")
            .unwrap()
            .warnings
            .is_empty()
    );
}

fn check(table: &str, sql: &str, expected: Value, warnings: &[&str]) {
    let answer = ask(table, sql).unwrap();
    let codes = Vec::from_iter(answer.warnings.iter().map(|it| it.code.as_str()));
    assert_eq!(
        (json!(answer.rows), &codes[..]),
        (expected, warnings),
        "{table}: {sql}"
    );
}

#[test]
fn a_total_row_comes_back_only_where_a_query_chooses_it() {
    let table = "Region|n;North|100;South|250;Total|350";
    let with_total = "SELECT Region, n FROM t1 UNION ALL SELECT 'Total', sum(n) FROM t1";
    for sql in [
        "SELECT sum(n) AS 'Total' FROM t1",
        "SELECT n FROM (SELECT coalesce(NULL, 'Total'), sum(n) AS n FROM t1)",
        &format!("SELECT max(n) FROM ({with_total}) ORDER BY Region = 'Total'"),
        &format!("SELECT max(CASE WHEN Region = 'Total' THEN n END) FROM ({with_total})"),
        "SELECT (SELECT sum(n) FROM t1 WHERE Region <> 'Total' AND Region NOT IN ('x', 'total'))",
        "SELECT sum(n) FROM t1 WHERE Region IN ('x', 'TOTAL')",
        "SELECT max(iif(Region = 'Total', n, 0)) FROM t1",
    ] {
        check(table, sql, json!([[350]]), &[]);
    }
    let both = "SELECT (SELECT n FROM t1 WHERE Region = 'Total'), sum(n) FROM t1";
    check(table, both, json!([[350, 700]]), &["total_counted"]);
}

#[test]
fn a_number_that_stands_for_several_rows_is_summed_once() {
    for (table, sum, warnings) in [
        ("b|a;x|50;y|↑50;z|↑50;w|70", 120.0, &["counted_once"][..]),
        ("a|b;1.5|x;↑1.5|y;2|z", 3.5, &["counted_once"]),
        (
            "a|c|b;3000||Pay;|900|Rent;|120|Gas;200||Gift;|40|Bus",
            3200.0,
            &["counted_once"],
        ),
        (
            "d|a|b;2024-01-01|5|x;||y;||z;2024-01-02|7|x;||y",
            12.0,
            &["counted_once"],
        ),
        ("a|b;$30|Pay;|Rent;|Gas;$2|Gift;|Bus", 32.0, &[]),
    ] {
        let answer = json!([[moratus_tables::json_number(sum)]]);
        check(table, "SELECT sum(a) FROM t1", answer, warnings);
    }
    for name in ["Total price", "Toplam Fiyat", "Invoice", "Total per order"] {
        let table = format!("b|{name};x|50;y|↑50;w|70");
        let sql = format!("SELECT sum(\"{name}\") FROM t1");
        check(&table, &sql, json!([[120]]), &["counted_once"]);
    }
    let by_price = "SELECT sum(n * \"a [each row]\") FROM t1";
    check("b|n|a;x|2|4.5;y|4|↑4.5", by_price, json!([[27]]), &[]);
    let priced = "b|n|Unit price;x|2|4.5;y|4|↑4.5";
    check(
        priced,
        "SELECT sum(n * \"Unit price\") FROM t1",
        json!([[27]]),
        &[],
    );
}

#[test]
fn a_number_that_names_a_group_is_on_each_of_its_rows() {
    for (name, first, second) in [
        ("k", 2024, 2023),
        ("k", 1, 2),
        ("k", 1001, 1007),
        ("Müşteri No", 50, 7),
        ("Account", 4000, 5000),
        ("Invoice", 1001, 1002),
        ("Invoice no", 90, 15),
    ] {
        let sql = format!("SELECT sum(a) FROM t1 WHERE \"{name}\" = {first}");
        for (same, other) in [
            Default::default(),
            (format!("↑{first}"), format!("↑{second}")),
        ] {
            let table = format!("{name}|b|a;{first}|x|10;{same}|y|20;{second}|x|40;{other}|y|80");
            check(&table, &sql, json!([[30]]), &[]);
        }
    }
}

#[test]
fn a_total_is_told_from_a_row_that_matches_by_chance() {
    let gym = "d|b|a;1.1.2024|Grocer|83;2.1.2024|Total Fitness|30;3.1.2024|Cafe|12;4.1.2024|Books|18;15.1.2024|Total Fitness|30";
    let days = "d|b|a;1.1.2024|x|8;1.1.2024|y|3;1.1.2024|Day total|11;22.1.2024|x|5;22.1.2024|y|9;22.1.2024|Day total|14";
    for (table, sum, warnings) in [
        (gym, 173, &["total_counted"][..]),
        (days, 25, &[]),
        (
            "b|a|p;x|2|50;y|3|70;N Total|5|62;z|4|40;w|3|80;S Total|7|57",
            12,
            &[],
        ),
        ("b|a|p;x|2|50;y|3|70;Team total|5|62", 5, &[]),
        (
            "b|a|p;Milk|1|2.5;Bread|1|1.8;Colgate Total|2|4.99;Eggs|3|3.2",
            7,
            &["total_counted"],
        ),
        ("b|a;x|100;y|400;z|50;|550;VAT|110;Total|660", 660, &[]),
        ("b|a;x|1;y|2;|3;z|4;w|5", 15, &["total_counted"]),
        ("b|a;x|10;y|20;|30;z|7;w|9;|12;v|3;u|4;|25;t|1", 121, &[]),
    ] {
        check(table, "SELECT sum(a) FROM t1", json!([[sum]]), warnings);
    }
}

#[test]
fn a_currency_does_not_hide_that_dots_group_digits() {
    let sum = "SELECT sum(a) FROM t1";
    check(
        "csv|a;x|1.250 TL;y|950 TL;z|12.500 TL",
        sum,
        json!([[14700]]),
        &[],
    );
    check("csv|a;x|$1,250;y|$2,001", sum, json!([[3251]]), &[]);
    check("csv|a;x|$3.459;y|$3.541", sum, json!([[7]]), &[]);
    let unclear = ask("csv|a;x|€1.250;y|€12.500", sum).unwrap_err();
    assert!(unclear.message.contains("two ways"), "{unclear:?}");
}

#[test]
fn sql_divides_rounds_and_compares_as_a_spreadsheet_does() {
    let table = "Item|n;İzmir|7;Çorum|2;Denizli|0.1;Total revenue|9.1";
    for (sql, expected) in [
        (
            "SELECT 7/2, count(*)/2, round(2.675, 2), 0.1+0.2, '1/2' /* / */ FROM t1",
            json!([[3.5, 1.5, 2.68, 0.3, "1/2"]]),
        ),
        (
            "SELECT n FROM t1 WHERE Item = 'IZMIR' AND Item LIKE '%zmİr' AND upper(Item) IN ('İZMİR')",
            json!([[7]]),
        ),
        (
            "SELECT group_concat(Item) FROM (SELECT Item FROM t1 ORDER BY 1);",
            json!([["Çorum,Denizli,İzmir"]]),
        ),
        (
            "SELECT median(n), floor(avg(n)), max(n) FROM t1",
            json!([[2, 3, 7]]),
        ),
        (
            "SELECT sum(n) OVER (ORDER BY n ROWS 1 PRECEDING) FROM t1",
            json!([[0.1], [2.1], [9]]),
        ),
        (
            "SELECT n FROM t1 WHERE Item = 'total revenue'",
            json!([[9.1]]),
        ),
        (
            "SELECT sum(n) FROM t1 WHERE Item NOT LIKE 'total%'",
            json!([[9.1]]),
        ),
    ] {
        assert_eq!(rows(table, sql), expected, "{sql}");
    }
    assert_eq!(ask(table, "SELECT n/2 FROM t1").unwrap().columns, ["n/2"]);
}

#[test]
fn no_statement_but_a_select_of_the_tables_runs() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.db");
    for sql in [
        "DELETE FROM t1",
        "UPDATE rows1 SET c0 = 1",
        "WITH x AS (SELECT 1) INSERT INTO rows1 SELECT 1, 2 RETURNING 1",
        "DROP VIEW t1",
        "CREATE TEMP TABLE x AS SELECT 1",
        "SELECT 1; SELECT 2",
        "PRAGMA database_list",
        "SELECT * FROM pragma_database_list",
        "SELECT * FROM sqlite_master",
        "SELECT * FROM dbstat",
        "EXPLAIN SELECT 1",
        "BEGIN",
        "-- nothing",
        "SELECT random()",
        "SELECT load_extension('FILE')",
        "SELECT readfile('FILE')",
        "ATTACH 'FILE' AS other",
        "VACUUM INTO 'FILE'",
    ] {
        let result = ask("a;1", &sql.replace("FILE", file.to_str().unwrap()));
        assert_eq!(
            result.map_err(|it| it.code).err(),
            Some(Code::InvalidArguments),
            "{sql}"
        );
    }
    assert!(!file.exists());
}

#[test]
fn a_result_that_no_table_gave_is_marked() {
    for (sql, is_derived) in [
        ("SELECT count(*) FROM t1", true),
        ("SELECT 93020", false),
        ("SELECT char(57, 51) FROM t1", false),
        (
            "WITH RECURSIVE n(x) AS (SELECT a FROM t1 UNION SELECT x + 1 FROM n WHERE x < 93) SELECT max(x) FROM n",
            false,
        ),
    ] {
        assert_eq!(ask("a;1", sql).unwrap().is_derived, is_derived, "{sql}");
    }
}
