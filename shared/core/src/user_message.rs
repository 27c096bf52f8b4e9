//! What a user is told of each error and warning: one sentence, in English and in Turkish.
//!
//! It is added when a log is folded, so runs of earlier releases have it too.

use crate::event::Event;
use crate::locale::Locale;
use crate::output::{Output, Page, Warning};
use crate::problem::{Code, Detail, Problem, Reason};

impl Problem {
    /// With its `user_message`.
    pub fn for_user(mut self, locale: Locale) -> Problem {
        word([&mut self], [], locale);
        self
    }
}

impl Warning {
    /// With its `user_message`.
    pub fn for_user(mut self, locale: Locale) -> Warning {
        word([], [&mut self], locale);
        self
    }
}

impl Event {
    pub(crate) fn add_user_messages(&mut self, locale: Locale) {
        match self {
            Event::ToolResult { row, output, .. } => {
                word(&mut row.error, row.warnings.iter_mut().flatten(), locale);
                let (problems, warnings) = output.problems_and_warnings();
                word(problems, warnings, locale);
            }
            Event::RunFinished(ending) => word(&mut ending.error, [], locale),
            _ => {}
        }
    }
}

impl Output {
    /// For the model, which reads `message`.
    pub fn remove_user_messages(&mut self) {
        let (problems, warnings) = self.problems_and_warnings();
        problems.for_each(|problem| problem.user_message.clear());
        warnings.for_each(|warning| warning.user_message.clear());
    }

    fn problems_and_warnings(
        &mut self,
    ) -> (
        impl Iterator<Item = &mut Problem>,
        impl Iterator<Item = &mut Warning>,
    ) {
        let of_pages = self.pages.iter_mut().flatten();
        let of_pages = of_pages.filter_map(|page| match page {
            Page::Failed { error, .. } => Some(error),
            Page::Read(_) => None,
        });
        (
            self.error.iter_mut().chain(of_pages),
            self.warnings.iter_mut().flatten(),
        )
    }
}

fn word<'a>(
    problems: impl IntoIterator<Item = &'a mut Problem>,
    warnings: impl IntoIterator<Item = &'a mut Warning>,
    locale: Locale,
) {
    let fill = |message: &mut String, (english, turkish)| {
        if message.is_empty() {
            message.push_str(locale.pick(english, turkish));
        }
    };
    for problem in problems {
        let of_cause = problem
            .reason
            .map(of_reason)
            .or(problem.details.iter().find_map(of_detail));
        fill(
            &mut problem.user_message,
            of_cause.unwrap_or(of_error(problem.code)),
        );
    }
    for warning in warnings {
        if let Some(figure) = figure_in(warning).filter(|_| warning.user_message.is_empty()) {
            warning.user_message = locale.pick(
                format!("The figure “{figure}” was not found in the source that it cites."),
                format!("“{figure}” sayısı, atıf yapılan kaynakta bulunamadı."),
            );
        }
        fill(&mut warning.user_message, of_warning(&warning.code));
    }
}

/// A warning of formats 1 and 2 has it only in its `message`.
fn figure_in(warning: &Warning) -> Option<&str> {
    let rest = warning.message.strip_prefix("The figure \"")?;
    Some(rest.split_once('"')?.0)
}

/// For a refusal that a user can mend, though they sent nothing wrong.
fn of_detail(detail: &Detail) -> Option<(&'static str, &'static str)> {
    (detail.path == "/tools" && detail.message.ends_with("remove an app")).then_some((
        "The connected apps have too many tools together, so please remove one.",
        "Bağlı uygulamaların toplam araç sayısı çok fazla, lütfen birini kaldırın.",
    ))
}

#[rustfmt::skip]
fn of_reason(reason: Reason) -> (&'static str, &'static str) {
    match reason {
        Reason::Damaged => ("The file is damaged or incomplete, so it cannot be read.", "Dosya bozuk ya da eksik olduğu için okunamıyor."),
        Reason::Deleted => ("The file has been deleted.", "Dosya silinmiş."),
        Reason::Empty => ("The file is empty.", "Dosya boş."),
        Reason::Encrypted => ("The file is protected by a password, so it cannot be read.", "Dosya parolayla korunduğu için okunamıyor."),
        Reason::SiteDown => ("The site is not answering just now.", "Site şu anda yanıt vermiyor."),
        Reason::StorageFull => ("There is no room for more files, so please delete some.", "Yeni dosya için yer kalmadı, lütfen bazı dosyaları silin."),
    }
}

#[rustfmt::skip]
fn of_error(code: Code) -> (&'static str, &'static str) {
    match code {
        Code::InvalidRequest => ("The request could not be understood.", "İstek anlaşılamadı."),
        Code::Unauthorized => ("Please sign in again.", "Lütfen yeniden giriş yapın."),
        Code::Forbidden => ("You are not allowed to do this.", "Bu işlem için izniniz yok."),
        Code::NotFound => ("This could not be found, and may have been deleted.", "Bu içerik bulunamadı, silinmiş olabilir."),
        Code::MethodNotAllowed => ("This action is not supported here.", "Bu işlem burada desteklenmiyor."),
        Code::IdempotencyConflict => ("This request clashes with one that was sent earlier.", "Bu istek daha önce gönderilen bir istekle çakışıyor."),
        Code::ConversationBusy => ("An answer is still being prepared in this chat.", "Bu sohbette bir yanıt hâlâ hazırlanıyor."),
        Code::UploadIncomplete => ("The file has not finished uploading.", "Dosyanın yüklenmesi henüz tamamlanmadı."),
        Code::NothingToRetry => ("There is nothing to try again at the moment.", "Şu anda yeniden denenecek bir şey yok."),
        Code::BatchRunning => ("This batch is still running.", "Bu toplu iş hâlâ çalışıyor."),
        Code::ApprovalClosed => ("This action has already been decided, or its time has passed.", "Bu işlem için karar verilmiş ya da süre dolmuş."),
        Code::SignInFailed => ("Signing in to the app did not work.", "Uygulamaya giriş yapılamadı."),
        Code::TooLarge => ("The content is too large.", "İçerik çok büyük."),
        Code::RateLimited => ("There are too many requests just now, so please try again shortly.", "Şu anda çok fazla istek var, lütfen biraz sonra yeniden deneyin."),
        Code::QuotaExceeded => ("Today's usage limit has been reached.", "Bugünkü kullanım sınırına ulaşıldı."),
        Code::Unavailable => ("The service is unavailable just now, so please try again shortly.", "Hizmet şu anda kullanılamıyor, lütfen biraz sonra yeniden deneyin."),
        Code::UnknownTool => ("A tool that is not available was asked for.", "Kullanılamayan bir araç istendi."),
        Code::InvalidArguments => ("This step was not run, because its details were incomplete or wrong.", "Bilgileri eksik ya da hatalı olduğu için bu adım çalıştırılmadı."),
        Code::TruncatedCall => ("This step was too long, and was cut off before it could run.", "Bu adım çok uzun olduğu için çalıştırılamadan kesildi."),
        Code::BlockedAddress => ("This address cannot be opened, because it is not public and secure.", "Bu adres herkese açık ve güvenli olmadığı için açılamıyor."),
        Code::UrlNotInConversation => ("The page was not opened, because its address had not come up in this chat.", "Adresi bu sohbette geçmediği için sayfa açılmadı."),
        Code::UnknownSource => ("The document was not made, because it cited a source that this chat had not seen.", "Bu sohbette görülmeyen bir kaynağa atıf yaptığı için belge oluşturulmadı."),
        Code::EditNotFound => ("The text to change was not found in the document.", "Değiştirilecek metin belgede bulunamadı."),
        Code::EditAmbiguous => ("The text to change is in the document more than once.", "Değiştirilecek metin belgede birden çok yerde geçiyor."),
        Code::RepeatedCall => ("This step had been done already, so it was not repeated.", "Bu adım daha önce yapıldığı için tekrarlanmadı."),
        Code::LimitReached => ("This was not done, because the work had reached its limit.", "Çalışma sınırına ulaşıldığı için bu işlem yapılmadı."),
        Code::FetchFailed => ("The page or file could not be fetched.", "Sayfaya ya da dosyaya ulaşılamadı."),
        Code::RobotsDisallowed => ("The site does not allow this page to be read automatically.", "Site bu sayfanın otomatik olarak okunmasına izin vermiyor."),
        Code::UnsupportedContent => ("Content of this kind cannot be read.", "Bu türdeki içerik okunamıyor."),
        Code::NoText => ("No readable text was found there.", "Okunabilir bir metin bulunamadı."),
        Code::ImageNotSeen => ("The assistant's model could not look at this image or scan.", "Asistanın modeli bu görsele ya da taranmış sayfaya bakamadı."),
        Code::TooManyPages => ("The document did not fit in the number of pages that was asked for.", "Belge istenen sayfa sayısına sığmadı."),
        Code::ProviderError => ("An outside service could not complete the request.", "Bir dış hizmet isteği tamamlayamadı."),
        Code::Denied => ("This action was not carried out, because it had no valid approval.", "Geçerli bir onayı olmadığı için bu işlem yapılmadı."),
        Code::ToolError => ("The tool reported an error.", "Araç bir hata bildirdi."),
        Code::AppUnauthorized => ("The app refused access, so please sign in to it again.", "Uygulama erişimi reddetti, lütfen uygulamaya yeniden giriş yapın."),
        Code::AppDisconnected => ("The app has been removed, or its address has changed.", "Uygulama kaldırılmış ya da adresi değişmiş."),
        Code::PromptRefused => ("The provider's content rules did not allow this.", "Sağlayıcının içerik kuralları buna izin vermedi."),
        Code::ResearchFailed => ("This question could not be researched.", "Bu soru araştırılamadı."),
        Code::Timeout => ("This did not finish in time.", "İşlem zamanında tamamlanamadı."),
        Code::OutcomeUnknown => ("This action was interrupted, so please check whether it took effect before you repeat it.", "İşlem yarıda kesildi, tekrarlamadan önce lütfen gerçekleşip gerçekleşmediğini kontrol edin."),
        Code::Cancelled => ("This was stopped before it finished.", "İşlem tamamlanmadan durduruldu."),
        Code::Internal => ("Something went wrong on our side.", "Bizim tarafımızda bir sorun oluştu."),
        Code::ModelNotConfigured => ("The assistant has not been set up yet.", "Asistan henüz kurulmamış."),
        Code::ModelUnauthorized => ("The assistant cannot reach its model, so please tell the service's administrator.", "Asistan modeline erişemiyor, lütfen hizmetin yöneticisine bildirin."),
        Code::ModelBilling => ("The assistant's account is out of credit, so please tell the service's administrator.", "Asistanın hesabında kullanım kredisi kalmadı, lütfen hizmetin yöneticisine bildirin."),
        Code::ModelRejected => ("The model did not accept the request.", "Model isteği kabul etmedi."),
        Code::ModelUnavailable => ("The model is not answering just now, so please try again shortly.", "Model şu anda yanıt vermiyor, lütfen biraz sonra yeniden deneyin."),
        Code::ContentFiltered => ("The model's provider blocked this answer.", "Model sağlayıcısı bu yanıtı engelledi."),
        Code::ContextOverflow => ("The message is longer than the model can read, so please shorten it.", "Mesaj modelin okuyabileceğinden uzun, lütfen kısaltın."),
        Code::NoOutput => ("No result could be given in the form that was asked for.", "İstenen biçimde bir sonuç verilemedi."),
    }
}

/// A test holds this to the codes that tools give.
#[rustfmt::skip]
fn of_warning(code: &str) -> (&'static str, &'static str) {
    match code {
        "unsupported_figure" => ("A figure in the document was not found in the source that it cites.", "Belgedeki bir sayı, atıf yapılan kaynakta bulunamadı."),
        "misplaced_figure" => ("A source gives one of the figures for something else.", "Sayılardan biri kaynakta başka bir şey için veriliyor."),
        "extra_cells" => ("A table has a row with more cells than its header.", "Bir tablonun bir satırında başlığından daha fazla hücre var."),
        "unknown_source" => ("A citation or an address leads to no source.", "Bir atıf ya da adres hiçbir kaynağa bağlanmıyor."),
        "unused_footnote" => ("A footnote is not referred to anywhere in the document.", "Bir dipnota belgenin hiçbir yerinde gönderme yapılmıyor."),
        "image_omitted" => ("An image could not be added, so its description stands in its place.", "Bir görsel eklenemediği için yerine açıklaması yazıldı."),
        "link_removed" => ("A link of an unsafe kind was left as plain text.", "Güvenli olmayan türdeki bir bağlantı düz metin olarak bırakıldı."),
        "control_characters" => ("Characters that cannot be printed were removed.", "Yazdırılamayan karakterler çıkarıldı."),
        "invalid_language" => ("The document's language was not recognised.", "Belgenin dili tanınamadı."),
        "missing_glyph" => ("Some characters cannot be shown in the PDF.", "Bazı karakterler PDF dosyasında gösterilemiyor."),
        "max_pages_ignored" => ("A page limit does not apply to a workbook.", "Sayfa sınırı Excel dosyasına uygulanmaz."),
        "ambiguous_value" => ("A value that can be read in two ways was left as text.", "İki farklı şekilde okunabilen bir değer metin olarak bırakıldı."),
        "cell_split" => ("A long text was split over several cells.", "Uzun bir metin birkaç hücreye bölündü."),
        "row_too_tall" => ("A row holds more text than can be seen at once.", "Bir satırda tek seferde görülebilenden daha fazla metin var."),
        "link_as_text" => ("Some links were written as plain text.", "Bazı bağlantılar düz metin olarak yazıldı."),
        "too_many_formats" => ("Some numbers could not keep their own format.", "Bazı sayıların biçimi korunamadı."),
        "table_split" => ("A wide table is shown in several parts.", "Geniş bir tablo birkaç parça hâlinde gösteriliyor."),
        "title_shortened" => ("A long heading was shortened, and is given in full in the slide's text.", "Uzun bir başlık kısaltıldı ve tamamı slaydın metninde verildi."),
        "unread_markup" => ("Some formatting marks are printed as they were typed.", "Bazı biçimlendirme işaretleri yazıldığı gibi basıldı."),
        "template_prompt" => ("Check the header and footer: the template had words there that do not suit this document.", "Üst ve alt bilgiyi kontrol edin: şablonda bu dokümana uymayan bir metin vardı."),
        "prose_on_slides" => ("Much of the text runs on over several slides.", "Metnin büyük bölümü birkaç slayda taşıyor."),
        "option_ignored" => ("One of the choices could not be applied to the result.", "Seçeneklerden biri sonuca uygulanamadı."),
        "content_cut" => ("The app's answer was too long, so only its start was kept.", "Uygulamanın yanıtı çok uzun olduğu için yalnızca başı saklandı."),
        "structure_dropped" => ("The app's data was too large to keep.", "Uygulamanın verisi saklanamayacak kadar büyüktü."),
        "files_dropped" => ("Only some of the app's files were kept.", "Uygulamanın dosyalarından yalnızca bir kısmı saklandı."),
        "content_unreadable" => ("A part of the app's answer could not be read.", "Uygulamanın yanıtının bir bölümü okunamadı."),
        "cells_skipped" => ("Some cells of the table are not numbers or dates like the rest, and were not counted.", "Tablonun bazı hücreleri diğerleri gibi sayı ya da tarih olmadığı için hesaba katılmadı."),
        "mixed_currencies" => ("A column of the table holds amounts in several currencies.", "Tablonun bir sütununda farklı para birimlerinde tutarlar var."),
        "total_counted" => ("A row of the table that may be a total was counted with the other rows.", "Tablonun toplam olabilecek bir satırı diğer satırlarla birlikte sayıldı."),
        "counted_once" => ("A number that stands beside several rows of the table was counted once.", "Tabloda birkaç satırın yanında duran bir sayı bir kez sayıldı."),
        "uneven_rows" => ("Some rows of the table have more cells than its header, so their values may be in the wrong columns.", "Tablonun bazı satırlarında başlığından fazla hücre olduğu için değerler yanlış sütunda olabilir."),
        "unsupported_input" => ("The calculation uses a number that comes from neither a source nor you.", "Hesaplamada ne bir kaynaktan ne de sizden gelen bir sayı kullanıldı."),
        "engines_down" => ("Some search engines did not answer, so results may be missing.", "Bazı arama motorları yanıt vermediği için sonuçlar eksik olabilir."),
        "figures_unchecked" => ("The figures in this answer could not be checked.", "Bu yanıttaki sayılar denetlenemedi."),
        "research_incomplete" => ("The research was not finished, so something may be missing.", "Araştırma tamamlanamadığı için sonuç eksik olabilir."),
        "citation_removed" => ("The notes cited a source that had not been seen, so that citation was removed.", "Notlar görülmeyen bir kaynağa atıf yaptığı için o atıf kaldırıldı."),
        _ => ("", ""),
    }
}
