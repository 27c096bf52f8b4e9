//! A batch's list from a file. A workbook is read in a child process, as every Office file is.

use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use moratus_child::{Answer, Death, Limits, ask_once};
use moratus_core::problem::{Code, Problem};
use moratus_sheet::{Reading, Sheet, is_workbook};

use crate::office;

const ARGUMENT: &str = "--read-list";
/// Within a request's time, and the memory of the function that serves it.
const LIMITS: Limits = Limits {
    time: Duration::from_secs(20),
    memory_bytes: 350 << 20,
};

/// A program that starts batches calls this first. In a child, it does not return.
pub fn serve_if_asked() {
    if moratus_child::is_started_for(ARGUMENT) {
        moratus_child::serve(|reading: Reading, body: Bytes| -> Answer<_> {
            (of_workbook(&reading, &body), Vec::new())
        });
    }
}

/// The outer error is a process that could not be started.
pub async fn read(name: String, bytes: Bytes, reading: Reading) -> Result<Result<Sheet, Problem>> {
    if !is_workbook(&name) {
        return Ok(tokio::task::spawn_blocking(move || reading.text_file(&name, &bytes)).await?);
    }
    Ok(match ask_once(ARGUMENT, LIMITS, &reading, &bytes).await? {
        Ok((sheet, _)) => sheet,
        Err(death) => Err(refusal(!matches!(death, Death::Panicked), &reading)),
    })
}

pub fn of_workbook(reading: &Reading, bytes: &Bytes) -> Result<Sheet, Problem> {
    match office::grids(bytes, reading.locale) {
        Ok(grids) if !grids.is_empty() => reading.workbook(grids),
        other => Err(refusal(
            other.is_err_and(|it| it.code == Code::TooLarge),
            reading,
        )),
    }
}

fn refusal(is_too_large: bool, reading: &Reading) -> Problem {
    let (english, turkish) = match is_too_large {
        true => (
            "The workbook unpacks to too much. Save the list's sheet by itself.",
            "Çalışma kitabı okunamayacak kadar büyük. Listenin sayfasını ayrı kaydedin.",
        ),
        false => (
            "The file is not an Excel workbook, or is damaged or has a password. Save it again as .xlsx.",
            "Dosya bir Excel çalışma kitabı değil, bozuk ya da parolalı. Yeniden .xlsx olarak kaydedin.",
        ),
    };
    Problem {
        user_message: reading.locale.pick(english, turkish).to_owned(),
        ..Problem::new(Code::InvalidRequest, english)
    }
}
