// The page's own words, each in English and then Turkish. Rows come labelled from the API.

const WORDS = {
  appAddress: ["Address of its MCP server", "MCP sunucusunun adresi"],
  appConnected: ["Connected", "Bağlı"],
  appName: ["Name", "Ad"],
  appNameHint: [
    "A name has letters a to z, digits, - and _. Without a token, you sign in at the app.",
    "Ad; a–z harfleri, rakam, - ve _ içerebilir. Anahtar girmezseniz uygulamada oturum açarsınız.",
  ],
  appOffered: ["Offered to everyone here", "Burada herkese sunuluyor"],
  appSignInNeeded: ["Sign-in needed", "Giriş gerekli"],
  appToken: ["Token (optional)", "Erişim anahtarı (isteğe bağlı)"],
  appUnreachable: ["Cannot be reached", "Ulaşılamıyor"],
  approval: ["Approval", "Onay"],
  approvalHint: [
    "This call runs only if you approve it.",
    "Bu çağrı yalnızca siz onaylarsanız çalışır.",
  ],
  approve: ["Approve", "Onayla"],
  apps: ["Connected apps", "Bağlı uygulamalar"],
  appsHint: [
    "The assistant can read from these apps and act in them. Connect only those that you trust.",
    "Asistan bu uygulamalardan veri okuyabilir ve işlem yapabilir. Yalnızca güvendiklerinizi bağlayın.",
  ],
  arguments: ["Arguments", "Parametreler"],
  askAlways: ["Always ask", "Her zaman sor"],
  askForWrites: ["Ask before changes", "Değişiklikten önce sor"],
  askNever: ["Never ask", "Hiç sorma"],
  asksFirst: ["asks first", "önce sorar"],
  assistant: ["Assistant", "Asistan"],
  badKey: ["This key is not valid.", "Bu anahtar geçerli değil."],
  cancel: ["Cancel", "Vazgeç"],
  chats: ["Chats", "Sohbetler"],
  close: ["Close", "Kapat"],
  closePanel: ["Close the document", "Dokümanı kapat"],
  connect: ["Connect", "Bağla"],
  connectApp: ["Connect an app", "Uygulama bağla"],
  conversation: ["Conversation", "Konuşma"],
  copied: ["Copied", "Kopyalandı"],
  copy: ["Copy the answer", "Yanıtı kopyala"],
  cutShort: ["A limit cut this answer short.", "Bu yanıt bir sınır nedeniyle kısa kesildi."],
  delete: ["Delete", "Sil"],
  deleteChat: ["Delete the chat", "Sohbeti sil"],
  deleteHint: [
    "Its messages and files are removed for good.",
    "Mesajları ve dosyaları kalıcı olarak silinir.",
  ],
  deny: ["Deny", "Reddet"],
  download: ["Download", "İndir"],
  earlier: ["Show earlier messages", "Önceki mesajları göster"],
  expires: ["Expires", "Son süre"],
  failed: ["The answer could not be finished.", "Yanıt tamamlanamadı."],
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
  leftOut: ["left out", "kullanılmıyor"],
  message: ["Write your message", "Mesajınızı yazın"],
  moreChats: ["Show more", "Daha fazla göster"],
  newChat: ["New chat", "Yeni sohbet"],
  noChats: ["Your chats will be listed here.", "Sohbetleriniz burada listelenecek."],
  noPreview: ["This file has no preview.", "Bu dosyanın önizlemesi yok."],
  notPlayable: ["This file cannot be shown here.", "Bu dosya burada gösterilemiyor."],
  older: ["Earlier", "Daha önce"],
  orKey: ["Or enter a key that you were given.", "Ya da size verilen bir anahtarı girin."],
  otherLanguage: ["Türkçe", "English"],
  preview: ["Preview", "Önizleme"],
  queued: ["Queued", "Sırada"],
  reconnecting: ["Reconnecting…", "Yeniden bağlanılıyor…"],
  remove: ["Remove", "Kaldır"],
  rename: ["Rename the chat", "Sohbeti yeniden adlandır"],
  result: ["Result", "Sonuç"],
  retry: ["Try again", "Yeniden dene"],
  save: ["Save", "Kaydet"],
  send: ["Send", "Gönder"],
  showChats: ["Show the chats", "Sohbetleri göster"],
  signIn: ["Sign in", "Giriş yap"],
  signInAgain: ["Please sign in again.", "Lütfen yeniden giriş yapın."],
  signInFailed: ["Sign-in did not go through. Try again.", "Giriş yapılamadı. Yeniden deneyin."],
  signInHint: [
    "Enter the key that you were given. It is kept in this browser.",
    "Size verilen anahtarı girin. Anahtar bu tarayıcıda saklanır.",
  ],
  signInTitle: ["Welcome to Moratus", "Moratus'a hoş geldiniz"],
  signOut: ["Sign out", "Çıkış yap"],
  source: ["Source", "Kaynak"],
  sources: ["Sources", "Kaynaklar"],
  stop: ["Stop", "Durdur"],
  stopped: ["Stopped.", "Durduruldu."],
  table: ["Table", "Tablo"],
  theme: ["Switch between light and dark", "Açık ve koyu görünüm arasında geçiş yap"],
  toEnd: ["Go to the newest message", "En yeni mesaja git"],
  today: ["Today", "Bugün"],
  tools: ["Tools", "Araçlar"],
  unreachable: ["The server cannot be reached.", "Sunucuya ulaşılamıyor."],
  version: ["Version", "Sürüm"],
  versions: ["Versions", "Sürümler"],
  waitingForModel: ["The model is busy. Waiting…", "Model meşgul. Bekleniyor…"],
  warnings: ["Warnings", "Uyarılar"],
  welcome: ["What shall we look into?", "Neyi araştıralım?"],
  welcomeHint: [
    "I search the web, read the pages, and write Word, PDF, Excel and PowerPoint files with their sources.",
    "Web'de arar, sayfaları okur; kaynaklı Word, PDF, Excel ve PowerPoint dosyaları hazırlarım.",
  ],
  working: ["Working", "Çalışıyor"],
  you: ["You", "Siz"],
  withAccount: ["Continue with your account", "Hesabınızla devam edin"],
};

/** @typedef {keyof typeof WORDS} Word */

export const locale = /^tr\b/i.test(localStorage.getItem("locale") ?? navigator.language)
  ? "tr"
  : "en";

/** @param {Word} word */
export function say(word) {
  return WORDS[word][locale === "tr" ? 1 : 0];
}

/** @param {Problem} problem */
export function explain(problem) {
  return problem.user_message ?? problem.message;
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
