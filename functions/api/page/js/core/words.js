// The page's own words, each in English and then Turkish. Rows come labelled from the API.

const WORDS = {
  aboutFiles: ["Tell me what this is about.", "Bunun ne hakkında olduğunu anlat."],
  addField: ["Add a field", "Alan ekle"],
  answerAgain: ["Answer again", "Yeniden yanıtla"],
  appAddress: ["Address of its MCP server", "MCP sunucusunun adresi"],
  appChecking: ["Checking…", "Denetleniyor…"],
  appConnected: ["Connected", "Bağlı"],
  appName: ["Name", "Ad"],
  appNameHint: [
    "A name has letters a to z, digits, - and _. Without a token, you sign in at the app.",
    "Ad; a–z harfleri, rakam, - ve _ içerebilir. Anahtar girmezseniz uygulamada oturum açarsınız.",
  ],
  appOffered: ["Offered to everyone here", "Burada herkese sunuluyor"],
  approval: ["Approval", "Onay"],
  approvalHint: [
    "This call runs only if you approve it.",
    "Bu çağrı yalnızca siz onaylarsanız çalışır.",
  ],
  approve: ["Approve", "Onayla"],
  approveFirst: [
    "First approve or deny the action that is waiting.",
    "Önce bekleyen işlemi onaylayın ya da reddedin.",
  ],
  apps: ["Connected apps", "Bağlı uygulamalar"],
  appShared: ["Provided by this service", "Bu hizmet tarafından sunuluyor"],
  appsHint: [
    "The assistant can read from these apps and act in them. Connect only those that you trust.",
    "Asistan bu uygulamalardan veri okuyabilir ve işlem yapabilir. Yalnızca güvendiklerinizi bağlayın.",
  ],
  appSignInNeeded: ["Sign-in needed", "Giriş gerekli"],
  appToken: ["Token (optional)", "Erişim anahtarı (isteğe bağlı)"],
  appUnreachable: ["Cannot be reached", "Ulaşılamıyor"],
  appWrongToken: ["Token refused", "Anahtar reddedildi"],
  arguments: ["Arguments", "Parametreler"],
  askAlways: ["Always ask", "Her zaman sor"],
  askForWrites: ["Ask before changes", "Değişiklikten önce sor"],
  askNever: ["Never ask", "Hiç sorma"],
  asksFirst: ["asks first", "önce sorar"],
  asRead: [
    "This is the file's text, as the assistant read it.",
    "Bu, dosyanın asistan tarafından okunan metnidir.",
  ],
  assistant: ["Assistant", "Asistan"],
  asTemplate: ["Use as template", "Şablon yap"],
  attach: ["Attach a file", "Dosya ekle"],
  attachAgain: [
    "The upload was cut off. Attach it again.",
    "Yükleme yarıda kaldı. Yeniden ekleyin.",
  ],
  attachments: ["Attached files", "Ekli dosyalar"],
  atTime: ["Time", "Saat"],
  automatic: ["Automatic", "Otomatik"],
  back: ["Back", "Geri"],
  badAddress: ["Check the app's address.", "Uygulamanın adresini kontrol edin."],
  badKey: ["This key is not valid.", "Bu anahtar geçerli değil."],
  badRows: ["Bad rows, which will not run: {}", "Çalıştırılmayacak hatalı satır: {}"],
  badToken: [
    "Check the token: it may have no spaces.",
    "Erişim anahtarını kontrol edin: boşluk içeremez.",
  ],
  batches: ["Batches", "Toplu işler"],
  batchRequest: ["What to ask for each row", "Her satır için istek"],
  calculation: ["calculation", "hesaplama"],
  cancel: ["Cancel", "Vazgeç"],
  changedValues: ["Values that changed: {}", "Değişen değer: {}"],
  chart: ["Chart", "Grafik"],
  chartData: ["Data", "Veriler"],
  chats: ["Chats", "Sohbetler"],
  chooseList: ["Choose a sheet, or drop it here", "Bir tablo seçin ya da buraya bırakın"],
  chooseTemplate: ["Choose a template", "Şablon seç"],
  close: ["Close", "Kapat"],
  closePanel: ["Close the document", "Dokümanı kapat"],
  columnsHint: [
    "Press a column to put its value in the request.",
    "Değerini isteğe eklemek için bir sütuna basın.",
  ],
  compare: ["Compare", "Karşılaştırın"],
  connect: ["Connect", "Bağla"],
  connectApp: ["Connect an app", "Uygulama bağla"],
  conversation: ["Conversation", "Konuşma"],
  copied: ["Copied", "Kopyalandı"],
  copy: ["Copy the answer", "Yanıtı kopyala"],
  cutShort: ["A limit cut this answer short.", "Bu yanıt bir sınır nedeniyle kısa kesildi."],
  daily: ["Every day", "Her gün"],
  decideAction: ["your decision in “{}”", "“{}” sohbetindeki kararınız"],
  delete: ["Delete", "Sil"],
  deleteAction: ["deleting “{}”", "“{}” sohbetini silme"],
  deleteChat: ["Delete the chat", "Sohbeti sil"],
  deleteFileAction: ["deleting “{}”", "“{}” dosyasını silme"],
  deleteFileHint: [
    "The assistant can no longer read it, in any chat.",
    "Asistan bu dosyayı artık hiçbir sohbette okuyamaz.",
  ],
  deleteHint: [
    "Its messages and files are removed for good.",
    "Mesajları ve dosyaları kalıcı olarak silinir.",
  ],
  deleteQuestion: ["Delete “{}”?", "“{}” silinsin mi?"],
  deny: ["Deny", "Reddet"],
  denyReason: ["If you deny it, say why (optional)", "Reddediyorsanız nedeni (isteğe bağlı)"],
  documents: ["Documents", "Belgeler"],
  download: ["Download", "İndir"],
  earlier: ["Show earlier messages", "Önceki mesajları göster"],
  earlierBatches: ["Earlier batches", "Önceki toplu işler"],
  earlierFiles: ["Your earlier files", "Önceki dosyalarınız"],
  earlierVersion: ["Earlier version", "Önceki sürüm"],
  editMessage: ["Edit the message", "Mesajı düzenle"],
  encoding: ["Encoding", "Kodlama"],
  endSchedule: ["End the schedule", "Zamanlamayı kaldır"],
  enlarge: ["Enlarge", "Büyüt"],
  estimate: ["Estimate for the whole list: {}", "Listenin tamamı için tahmin: {}"],
  expires: ["Expires", "Son süre"],
  failed: ["The answer could not be finished.", "Yanıt tamamlanamadı."],
  fieldDescription: ["Description", "Açıklama"],
  fieldName: ["Name", "Ad"],
  fields: ["Fields", "Alanlar"],
  fieldsHint: [
    "Each becomes a column of the results, with its source.",
    "Her biri, kaynağıyla birlikte sonuçlarda bir sütun olur.",
  ],
  fieldType: ["Type", "Tür"],
  figureCalculated: [
    "This figure is calculated from others.",
    "Bu sayı diğer sayılardan hesaplanmış.",
  ],
  figureFound: [
    "The source has this number, but what it counts was not confirmed.",
    "Bu sayı kaynakta geçiyor, ancak neyi gösterdiği doğrulanamadı.",
  ],
  figureOtherDirection: [
    "The source gives this change in the other direction.",
    "Kaynak bu değişimi ters yönde veriyor.",
  ],
  figureOtherPeriod: [
    "The source gives this figure for another period.",
    "Kaynak bu sayıyı başka bir dönem için veriyor.",
  ],
  figureOtherSubject: [
    "The source gives this figure for something else.",
    "Kaynak bu sayıyı başka bir şey için veriyor.",
  ],
  figureOtherUnit: [
    "The source gives this number in another unit.",
    "Kaynak bu sayıyı başka bir birimle veriyor.",
  ],
  figuresChecked: ["Figures checked: {}", "{} sayı denetlendi"],
  figuresDoubtful: ["{} doubtful", "{} şüpheli"],
  figuresUncited: ["{} uncited", "{} atıfsız"],
  figureSupported: ["The source gives this figure.", "Kaynak bu sayıyı veriyor."],
  figureUnchecked: [
    "This figure could not be checked against its source.",
    "Bu sayı kaynağıyla karşılaştırılamadı.",
  ],
  figureUncited: ["Nothing is cited for this figure.", "Bu sayı için atıf yok."],
  figureUncitedButGiven: [
    "Nothing is cited for this figure, but a source gives it.",
    "Bu sayı için atıf yok, ancak bir kaynakta geçiyor.",
  ],
  figureUnsupported: ["No cited source has this figure.", "Bu sayı atıf yapılan kaynaklarda yok."],
  fileTooLarge: ["A file may be at most {} MB.", "Bir dosya en fazla {} MB olabilir."],
  fromCamera: ["Take a photo", "Fotoğraf çek"],
  fromDevice: ["Choose a file", "Dosya seç"],
  hideChats: ["Hide the chats", "Sohbetleri gizle"],
  ideaBrief: [
    "Research the electric car market in Türkiye and write a short Word brief.",
    "Türkiye'deki elektrikli araç pazarını araştırıp kısa bir Word özeti hazırlar mısın?",
  ],
  ideaQuestion: [
    "How does a heat pump work? Answer with sources.",
    "Isı pompası nasıl çalışır? Kaynak göstererek anlat.",
  ],
  ideaSheet: [
    "Put Europe's ten busiest airports in an Excel sheet, with a chart.",
    "Avrupa'nın en yoğun on havalimanını grafikli bir Excel tablosuna dök.",
  ],
  key: ["API key", "API anahtarı"],
  laterVersion: ["Later version", "Sonraki sürüm"],
  leftOut: ["left out", "kullanılmıyor"],
  listTooLarge: ["A list may have at most 4 MB.", "Liste en çok 4 MB olabilir."],
  message: ["Write your message", "Mesajınızı yazın"],
  monthly: ["The 1st of every month", "Her ayın 1’i"],
  moreChats: ["Show more", "Daha fazla göster"],
  newBatch: ["New batch", "Yeni toplu iş"],
  newChat: ["New chat", "Yeni sohbet"],
  newToken: ["Enter a token", "Erişim anahtarı gir"],
  nextRows: ["Next rows", "Sonraki satırlar"],
  nextRun: ["Next run: {}", "Sonraki çalışma: {}"],
  no: ["No", "Hayır"],
  noChats: ["Your chats will be listed here.", "Sohbetleriniz burada listelenecek."],
  noFiles: ["You have no files yet.", "Henüz dosyanız yok."],
  noPreview: ["This file has no preview.", "Bu dosyanın önizlemesi yok."],
  notATemplate: [
    "A template is a Word or PowerPoint file: .docx, .dotx, .pptx or .potx.",
    "Şablon bir Word ya da PowerPoint dosyası olmalı: .docx, .dotx, .pptx ya da .potx.",
  ],
  notDone: ["Not done: {}.", "Yapılamadı: {}."],
  notDoneYet: ["Not done yet: {}", "Henüz yapılmadı: {}"],
  notDownloaded: ["The file could not be downloaded.", "Dosya indirilemedi."],
  nothingFound: ["No chat has these words.", "Bu sözcükleri içeren sohbet yok."],
  notPlayable: ["This file cannot be shown here.", "Bu dosya burada gösterilemiyor."],
  notPreviewed: ["The preview could not be loaded.", "Önizleme yüklenemedi."],
  notUploaded: ["It could not be uploaded.", "Yüklenemedi."],
  onSecondAxis: ["{} (right axis)", "{} (sağ eksen)"],
  openChat: ["Open its chat", "Sohbetini aç"],
  openNewest: ["Open the newest", "En yenisini aç"],
  orKey: ["Or enter a key that you were given.", "Ya da size verilen bir anahtarı girin."],
  otherLanguage: ["Türkçe", "English"],
  page: ["Page {}", "Sayfa {}"],
  pendingMark: ["Has a change that is not done yet", "Henüz yapılmamış bir değişikliği var"],
  preview: ["Preview", "Önizleme"],
  previousRows: ["Earlier rows", "Önceki satırlar"],
  queued: ["Queued", "Sırada"],
  readingOptions: ["How the file is read", "Dosyanın okunuşu"],
  reconnecting: ["Reconnecting…", "Yeniden bağlanılıyor…"],
  remove: ["Remove", "Kaldır"],
  removeAppAction: ["removing the app “{}”", "“{}” uygulamasını kaldırma"],
  removeFailed: [
    "First remove the files that could not be uploaded.",
    "Önce yüklenemeyen dosyaları kaldırın.",
  ],
  removeField: ["Remove the field", "Alanı kaldır"],
  removeHint: ["The assistant loses its access to it.", "Asistan bu uygulamaya artık erişemez."],
  removeQuestion: ["Remove “{}”?", "“{}” kaldırılsın mı?"],
  rename: ["Rename the chat", "Sohbeti yeniden adlandır"],
  renameAction: ["renaming “{}”", "“{}” sohbetini yeniden adlandırma"],
  repeat: ["Repeat", "Yinele"],
  replace: ["Replace", "Değiştir"],
  replaced: ["Replaced by a newer version", "Yerini daha yeni bir sürüm aldı"],
  replaceHint: [
    "An app of this name is connected already. The new one will ask before changes.",
    "Bu adda bir uygulama zaten bağlı. Yenisi, değişiklikten önce soracak.",
  ],
  replaceQuestion: ["Replace “{}”?", "“{}” değiştirilsin mi?"],
  rerun: ["Run again and compare", "Yeniden çalıştır ve karşılaştır"],
  result: ["Result", "Sonuç"],
  retry: ["Try again", "Yeniden dene"],
  retryFailed: ["Retry the failed rows", "Başarısızları yeniden dene"],
  retryHoldsAll: [
    "These are the rows that were retried. The files hold every row.",
    "Bunlar yeniden denenen satırlar. Dosyalarda bütün satırlar var.",
  ],
  rowCount: ["Rows: {}", "Satır sayısı: {}"],
  rows: ["{} rows", "{} satır"],
  runAll: ["Run all", "Tümünü çalıştır"],
  sameFields: ["Each field needs a name of its own.", "Her alanın adı farklı olmalı."],
  save: ["Save", "Kaydet"],
  saveAppAction: ["saving the app “{}”", "“{}” uygulamasını kaydetme"],
  schedule: ["Schedule", "Zamanla"],
  schedules: ["Schedules", "Zamanlamalar"],
  search: ["Search in chats", "Sohbetlerde ara"],
  send: ["Send", "Gönder"],
  sendAction: ["sending “{}”", "“{}” mesajını gönderme"],
  sheetName: ["Sheet", "Sayfa"],
  showAll: ["Show all", "Tümünü göster"],
  showChats: ["Show the chats", "Sohbetleri göster"],
  showLess: ["Show less", "Daha az göster"],
  signedInAs: ["Signed in as {}", "Oturum: {}"],
  signIn: ["Sign in", "Giriş yap"],
  signInAgain: ["Please sign in again.", "Lütfen yeniden giriş yapın."],
  signInFailed: ["Sign-in did not go through. Try again.", "Giriş yapılamadı. Yeniden deneyin."],
  signInHint: [
    "Enter the key that you were given. It is kept in this browser.",
    "Size verilen anahtarı girin. Anahtar bu tarayıcıda saklanır.",
  ],
  signInTitle: ["Welcome to Moratus", "Moratus'a hoş geldiniz"],
  signOut: ["Sign out", "Çıkış yap"],
  signOutHint: [
    "What has not been sent yet will be lost.",
    "Henüz gönderilmemiş olanlar kaybolur.",
  ],
  skip: ["Go to the message box", "Mesaj kutusuna git"],
  source: ["Source", "Kaynak"],
  sources: ["Sources", "Kaynaklar"],
  startAsRead: [
    "This is the start of the file's text. Download the file to see all of it.",
    "Bu, dosyanın metninin başıdır. Tamamını görmek için dosyayı indirin.",
  ],
  stateCancelled: ["Cancelled", "İptal edildi"],
  stateCompleted: ["Completed", "Tamamlandı"],
  stateCut: ["Cut short", "Yarıda kaldı"],
  stateFailed: ["Failed", "Başarısız"],
  stateQueued: ["Waiting", "Sırada"],
  stateRunning: ["Running", "Çalışıyor"],
  stateWarned: ["Has warnings", "Uyarı var"],
  stillWaiting: ["Still waiting for the model…", "Model hâlâ bekleniyor…"],
  stop: ["Stop", "Durdur"],
  stopAction: ["stopping “{}”", "“{}” yanıtını durdurma"],
  stopped: ["Stopped.", "Durduruldu."],
  table: ["Table", "Tablo"],
  template: ["Template for documents", "Doküman şablonu"],
  templates: ["Templates", "Şablonlar"],
  theme: ["Switch between light and dark", "Açık ve koyu görünüm arasında geçiş yap"],
  thisWeek: ["The last seven days", "Son yedi gün"],
  today: ["Today", "Bugün"],
  toEnd: ["Go to the newest message", "En yeni mesaja git"],
  tokenInstead: [
    "Signing in to this app does not work from here. Enter a token for it instead.",
    "Bu uygulamaya buradan giriş yapılamıyor. Bunun yerine bir erişim anahtarı girin.",
  ],
  tokens: ["{} tokens", "{} token"],
  tools: ["Tools", "Araçlar"],
  tooManyFiles: ["A message may have at most {} files.", "Bir mesajda en fazla {} dosya olabilir."],
  tryRows: ["Try 5 rows", "5 satır dene"],
  typeBoolean: ["Yes or no", "Evet/hayır"],
  typeDate: ["Date", "Tarih"],
  typeNumber: ["Number", "Sayı"],
  typeText: ["Text", "Metin"],
  unexplained: ["Something went wrong.", "Bir sorun oluştu."],
  unreachable: ["The server cannot be reached.", "Sunucuya ulaşılamıyor."],
  unsent: ["Not sent yet", "Henüz gönderilmedi"],
  uploaded: ["“{}” is uploaded.", "“{}” yüklendi."],
  uploading: ["Uploading", "Yükleniyor"],
  useAColumn: ["Put at least one column in the request.", "İsteğe en az bir sütun ekleyin."],
  version: ["Version", "Sürüm"],
  versions: ["Versions", "Sürümler"],
  waitForUploads: ["Wait for the files to finish uploading.", "Dosyaların yüklenmesini bekleyin."],
  waitingForModel: ["The model is busy. Waiting…", "Model meşgul. Bekleniyor…"],
  waitOrStop: [
    "Wait for the answer to end, or stop it.",
    "Yanıtın bitmesini bekleyin ya da durdurun.",
  ],
  waitsForYou: ["Waits for you", "Sizi bekliyor"],
  warnings: ["Warnings", "Uyarılar"],
  weekly: ["Every {}", "Her {}"],
  welcome: ["What shall we look into?", "Neyi araştıralım?"],
  welcomeHint: [
    "I search the web, read pages and your files, and write Word, PDF, Excel and PowerPoint files with their sources.",
    "Web'de arar, sayfaları ve dosyalarınızı okur; kaynaklı Word, PDF, Excel ve PowerPoint dosyaları hazırlarım.",
  ],
  withAccount: ["Continue with your account", "Hesabınızla devam edin"],
  workbook: ["Excel workbook", "Excel dosyası"],
  working: ["Working", "Çalışıyor"],
  yes: ["Yes", "Evet"],
  yesterday: ["Yesterday", "Dün"],
  you: ["You", "Siz"],
};

/** @typedef {keyof typeof WORDS} Word */

export const locale = /^tr\b/i.test(localStorage.getItem("locale") ?? navigator.language)
  ? "tr"
  : "en";

/**
 * @param {Word} word
 * @param {string} [name] Takes the place of `{}`.
 */
export function say(word, name = "") {
  return WORDS[word][locale === "tr" ? 1 : 0].replace("{}", () => name);
}

/**
 * Never its `message`, which is in English and meant for the model or the operator.
 * @param {Problem} problem
 */
export function explain(problem) {
  const field = problem.code === "invalid_request" && problem.details?.[0]?.path;
  if (field === "/url" || field === "/token")
    return say(field === "/url" ? "badAddress" : "badToken");
  return problem.user_message ?? say("unexplained");
}

/** Fills in the words that `index.html` names. */
export function translatePage() {
  document.documentElement.lang = locale;
  const targets = { text: "textContent", label: "ariaLabel", placeholder: "placeholder" };
  for (const [marker, property] of Object.entries(targets)) {
    for (const marked of document.querySelectorAll(`[data-${marker}]`)) {
      const word = /** @type {Word} */ (marked.getAttribute(`data-${marker}`));
      Object.assign(marked, { [property]: say(word) });
      if (marked.matches(".icon")) marked.setAttribute("title", say(word));
      if (word === "otherLanguage") marked.setAttribute("lang", locale === "tr" ? "en" : "tr");
    }
  }
}
