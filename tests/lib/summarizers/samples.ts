// Invented texts.
export const FERRY = `The ferry to Tarn Island was cancelled on Monday after a storm damaged the harbour.
Engineers said that the storm had torn the ferry ramp from the harbour wall. A bakery nearby sold out of buns.
Mayor Ana Ruiz promised that the harbour would be repaired by Friday. About 300 passengers spent the night in a school.
The ferry company will refund every ticket. Captain Olsen has sailed the route for twenty years.`;

export const SPANISH = `El ferri a la isla se canceló el lunes por una tormenta. La tormenta dañó el puerto y la rampa del ferri.
Una panadería agotó sus bollos. La compañía devolverá el dinero de los billetes.`;

export const KOREAN = `월요일 폭풍으로 섬으로 가는 여객선 운항이 취소되었다. 폭풍으로 항구 시설과 여객선 경사로가 부서졌다.
근처 빵집은 빵이 다 팔렸다. 회사는 모든 승객에게 환불 하기로 했다.`;

/** A report whose one important sentence, the only one with a number, may stand anywhere. */
export function report(i) {
  const sentences = [
    'Clouds drifted past.',
    'Somebody swept the yard.',
    'Lunch was served late.',
    'A door creaked.',
  ];
  const news = `Depot ${100 + i} shipped its steel to Oslo.`;
  const source = sentences.toSpliced(i % 5, 0, news).join(' ');
  return { id: `r${i}`, source, references: [news] };
}
