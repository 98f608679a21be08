//! The routes, the clients and the container of ASP.NET.

use expect_test::{Expect, expect};
use serde_json::Value;

use super::check_routes;
use crate::harness::Workspace;

/// Compares the edges that only a framework's keys give.
#[track_caller]
fn check_keys(fixture: &str, expect: Expect) {
    let export = Workspace::new(fixture).succeed("export");
    let rows = export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let short = |id: &Value| id.as_str().unwrap().rsplit("::").next().unwrap().to_owned();
    let edges = rows.filter(|row| row["via"] == "key");
    let mut lines: Vec<_> = edges.map(|edge| format!("{} -> {}\n", short(&edge["from"]), short(&edge["to"]))).collect();
    lines.sort();
    lines.dedup();
    expect.assert_eq(&lines.concat());
}

#[test]
fn an_action_joins_its_templates_to_those_of_its_class() {
    check_routes(
        r#"
        //- Base.cs
        [ApiController, Route(Paths.Api + "/[controller]")]
        public abstract class Base : ControllerBase {
            [HttpGet("count")] public virtual int Count() => 0;
            [HttpGet("ping")] public void Ping() {}
        }
        static class Paths { public const string Api = "api"; }
        //- Orders.cs
        public partial class OrdersController : Base {
            public override int Count() => 1;
            [HttpGet("{id:int:min(1)}"), HttpHead("{id}")] public void Show(int id) {}
            [HttpPost] public void Add() {}
            [Route("old"), HttpPut, HttpPatch] public void Replace() {}
            [HttpGet("~/files/{**path}")] public void File(string path) {}
            [HttpGet("/pages/{page=1}")] public void Page(int page) {}
            [AcceptVerbs("GET", "POST", Route = "[action]")] public void SearchAsync() {}
            [NonAction] public void Help() {}
            private void Hidden() {}
        }
        //- Orders.More.cs
        partial class OrdersController {
            [HttpDeleteAttribute(@"{code:regex(^\d{{3}}?$)}")] public void Cancel(string code) {}
        }
        //- Others.cs
        [Area("admin"), Route("[area]/[controller]/[action]")]
        public class UsersController : Controller { [ActionName("All")] public void List() {} }
        public class PlayerController { public void Jump() {} }
        public class VersionedAttribute : Attribute, IRouteTemplateProvider {}
        [Versioned] public class TagsController : Controller {
            [HttpGet("used")] public void Used() {}
            [HttpPost] public void Add() {}
        }
        "#,
        expect![[r#"
            ANY /admin/Users/All -> UsersController.List
            POST /api/Orders -> OrdersController.Add
            GET /api/Orders/Search -> OrdersController.SearchAsync
            POST /api/Orders/Search -> OrdersController.SearchAsync
            GET /api/Orders/count -> OrdersController.Count
            PATCH /api/Orders/old -> OrdersController.Replace
            PUT /api/Orders/old -> OrdersController.Replace
            GET /api/Orders/ping -> Base.Ping
            DELETE /api/Orders/{code} -> OrdersController.Cancel
            GET /api/Orders/{id} -> OrdersController.Show
            HEAD /api/Orders/{id} -> OrdersController.Show
            GET /files/{*path} -> OrdersController.File
            GET /pages/{page?} -> OrdersController.Page
            POST … -> TagsController.Add
            GET …/used -> TagsController.Used
        "#]],
    );
}

#[test]
fn a_template_places_the_actions_without_attributes() {
    check_routes(
        r#"
        //- Program.cs
        var app = WebApplication.CreateBuilder(args).Build();
        app.MapControllerRoute(name: "areas", pattern: "{area:exists}/{controller=Home}/{action=Index}");
        app.MapDefaultControllerRoute();
        app.MapRazorPages();
        //- Home.cs
        public class HomeController : Controller {
            public void Index() {}
            [HttpPost] public void Send() {}
        }
        [Area("Admin")] public class UsersController : Controller { public void List() {} }
        //- Pages/Basket/Index.cshtml.cs
        public class IndexModel : PageModel { public void OnGet() {} public void OnPostAsync() {} }
        "#,
        expect![[r#"
            ANY / -> HomeController.Index
            ANY /Admin/Users/List -> UsersController.List
            GET /Basket -> IndexModel.OnGet
            POST /Basket -> IndexModel.OnPostAsync
            GET /Basket/Index -> IndexModel.OnGet
            POST /Basket/Index -> IndexModel.OnPostAsync
            ANY /Home -> HomeController.Index
            ANY /Home/Index/{id?} -> HomeController.Index
            POST /Home/Send/{id?} -> HomeController.Send
        "#]],
    );
}

#[test]
fn minimal_apis_follow_groups_into_extension_methods() {
    check_routes(
        r#"
        //- Program.cs
        var builder = WebApplication.CreateBuilder(args);
        var app = builder.Build();
        var api = app.MapGroup("/api").WithTags("all");
        api.MapOrders().AddEndpointFilter<Audit>();
        Orders.MapTaxes(api.MapGroup("taxes"));
        app.MapMethods("/ping", new[] { "GET", "HEAD" }, () => "pong");
        app.MapHub<Chat>("hubs/chat");
        class Chat : Hub {}
        class Audit : IEndpointFilter { public void InvokeAsync() {} }
        //- Orders.cs
        static class Orders {
            public static RouteGroupBuilder MapOrders(this IEndpointRouteBuilder app) {
                var orders = app.MapGroup("orders");
                orders.MapGet("{id:int}", Show).WithName("show");
                orders.MapPost("/", (IMapper mapper) => mapper.Map("a/b", Show));
                return orders;
            }
            public static void MapTaxes(this RouteGroupBuilder taxes) => taxes.MapGet("/", Show);
            public static void MapFound(IEndpointRouteBuilder app) => app.MapGet("/found", Show);
            public static void MapLost(RouteGroupBuilder group) => group.MapGet("/lost", Show);
            static void Show() {}
        }
        "#,
        expect![[r#"
            POST /api/orders -> in Orders.MapOrders [Audit.InvokeAsync]
            GET /api/orders/{id} -> Orders.Show [Audit.InvokeAsync]
            GET /api/taxes -> Orders.Show
            GET /found -> Orders.Show
            ANY /hubs/chat -> Chat
            GET /ping -> in Program.cs
            HEAD /ping -> in Program.cs
            GET …/lost -> Orders.Show
        "#]],
    );
}

const GUARDED: &str = r#"
    //- Web/Web.csproj
    <Project><ItemGroup><ProjectReference Include="../Api/Api.csproj" /></ItemGroup></Project>
    //- Web/Startup.cs
    public class Startup {
        public void Configure(IApplicationBuilder app) {
            app.UseRouting().UseTiming();
            app.UseEndpoints(endpoints => {
                endpoints.MapControllers();
                var mine = endpoints.MapGroup("mine").RequireAuthorization();
                mine.MapGet("closed", Show);
                mine.MapGet("open", Show).AllowAnonymous();
                endpoints.MapGet("marked", [Authorize] () => 1);
            });
        }
        public void ConfigureServices(IServiceCollection services) =>
            services.AddControllers(options => options.Filters.Add<All>());
        static void Show() {}
    }
    class All : IExceptionFilter { public void OnException() {} }
    static class Pipeline {
        public static void UseTiming(this IApplicationBuilder app) => app.UseMiddleware<Timing>();
        public static void UseNever(this IApplicationBuilder app) => app.UseMiddleware<Never>();
    }
    class Timing { public void Invoke() {} }
    class Never { public void Invoke() {} }
    //- Api/Api.csproj
    <Project />
    //- Api/Orders.cs
    [Authorize, Route("orders"), Own]
    public class OrdersController : ControllerBase {
        [HttpGet, AllowAnonymous] public void List() {}
        [HttpPost, ServiceFilter(typeof(Log))] public void Add() {}
    }
    class Own : ActionFilterAttribute { public override void OnActionExecuting() {} }
    class Log : IExceptionFilter { public void OnException() {} }
"#;

#[test]
fn filters_and_middleware_guard_routes() {
    check_routes(
        GUARDED,
        expect![[r#"
            GET /marked -> in Startup.Configure [Timing.Invoke]
            GET /mine/closed -> Startup.Show [Timing.Invoke]
            GET /mine/open -> Startup.Show [Timing.Invoke]
            GET /orders -> OrdersController.List [All.OnException Own.OnActionExecuting Timing.Invoke]
            POST /orders -> OrdersController.Add [All.OnException Log.OnException Own.OnActionExecuting Timing.Invoke]
        "#]],
    );
}

#[test]
fn allow_anonymous_outweighs_authorisation() {
    let found = Workspace::new(GUARDED).json("find --where 'kind:route not-reaches:Authorize'");
    let mut open: Vec<_> = found["symbols"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap()).collect();
    open.sort_unstable();
    assert_eq!(open, ["Api/Orders.cs::GET /orders", "Web/Startup.cs::GET /mine/open"]);
}

#[test]
fn requests_reach_a_route_whatever_their_capitals() {
    check_routes(
        r#"
        //- Orders.cs
        [Route("api/[controller]")]
        public class OrdersController : ControllerBase {
            [HttpGet("{id}")] public void Show() {}
            [HttpPost] public void Add() {}
            [HttpDelete("{id}")] public void Cancel() {}
        }
        //- Mirror.cs
        class Mirror(HttpClient http, IDistributedCache cache) {
            const string Base = "api/orders";
            void Copy(int id) => http.GetFromJsonAsync<int>($"{Base}/{id}");
            void Drop() => http.SendAsync(new HttpRequestMessage(HttpMethod.Delete, new Uri("/api/orders/7")));
            void Recall() => cache.GetAsync("api/orders/7");
        }
        //- tests/OrdersTests.cs
        public class OrdersTests(WebApplicationFactory<Program> factory) {
            [Fact] public async Task Adds() => await factory.CreateClient().PostAsync("api/Orders", null);
        }
        //- web/orders.ts
        export const load = (id: number) => fetch(`/api/orders/${id}`);
        export const total = () => fetch("/Totals");
        //- totals.py
        from flask import Flask
        app = Flask(__name__)

        @app.get("/totals")
        def totals(): ...
        "#,
        expect![[r#"
            POST /api/Orders -> OrdersController.Add <- OrdersTests.Adds
            DELETE /api/Orders/{id} -> OrdersController.Cancel <- Mirror.Drop
            GET /api/Orders/{id} -> OrdersController.Show <- Mirror.Copy load
            GET /totals -> totals
        "#]],
    );
}

#[test]
fn the_container_builds_what_is_registered_for_those_who_ask() {
    check_keys(
        r#"
        //- Program.cs
        var builder = WebApplication.CreateBuilder(args);
        builder.Services.AddScoped<IStore, Store>().AddHostedService<Sweeper>();
        builder.Services.AddSingleton(typeof(ICache<>), typeof(Cache<>));
        //- Services.cs
        interface IStore {}
        interface ICache<T> {}
        class Store : IStore { public Store(ICache<int> cache) {} }
        class Cache<T>(int size) : ICache<T> {}
        interface IClock {}
        class Clock : IClock { public Clock() {} }
        class Stray : IStore { public Stray() {} }
        class Sweeper : BackgroundService {
            public Sweeper(IClock clock) {}
            protected override void ExecuteAsync(IServiceProvider services) => services.GetRequiredService<IStore>();
        }
        public class OrdersController : ControllerBase {
            public OrdersController(IStore store) {}
            [HttpGet("orders")] public void List() {}
        }
        //- tests/ShopTests.cs
        public class ShopTests { [Fact] public void Starts() => new WebApplicationFactory<Program>(); }
        "#,
        expect![[r#"
            GET /orders -> OrdersController.OrdersController
            OrdersController.OrdersController -> Store.Store
            Program.cs -> Cache
            Program.cs -> Store.Store
            Program.cs -> Sweeper.ExecuteAsync
            Program.cs -> Sweeper.Sweeper
            ShopTests.Starts -> Program.cs
            Store.Store -> Cache
            Sweeper -> Sweeper.Sweeper
            Sweeper.ExecuteAsync -> Store.Store
            Sweeper.Sweeper -> Clock.Clock
        "#]],
    );
}

#[test]
fn messages_and_procedures_lead_to_their_handlers() {
    check_keys(
        r#"
        //- Orders.cs
        record Cancel(int Id) : IRequest<bool>;
        class CancelHandler : IRequestHandler<Cancel, bool> {
            public CancelHandler() {}
            public bool Handle(Cancel command, CancellationToken stop) => true;
        }
        class CancelRules : AbstractValidator<Cancel> {}
        class Desk(IMediator mediator, Basket.BasketClient baskets) {
            void Close() => mediator.Send(new Cancel(7));
            void Look() => baskets.GetBasketAsync(null);
        }
        class Baskets : Basket.BasketBase { public override void GetBasket(object request) {} }
        //- basket.proto
        syntax = "proto3";
        service Basket { rpc GetBasket(Query) returns (Items); }
        "#,
        expect![[r#"
            Baskets.GetBasket -> basket.proto
            Cancel -> CancelHandler.Handle
            Cancel -> CancelRules
            CancelHandler -> CancelHandler.CancelHandler
            CancelHandler.Handle -> CancelHandler.CancelHandler
            Desk.Close -> CancelHandler.Handle
            Desk.Look -> Baskets.GetBasket
            Desk.Look -> basket.proto
            Orders.cs -> CancelHandler
        "#]],
    );
}

#[test]
fn the_entities_of_a_context_are_tables() {
    let workspace = Workspace::new(
        r#"
        //- Shop.cs
        class Order {}
        class Shop : DbContext { public DbSet<Order> Orders => Set<Order>(); }
        public class OrdersController : ControllerBase { [HttpPost("orders")] public void Add() => new Order(); }
        "#,
    );
    expect![[r#"
        POST /orders  Shop.cs:3
        handler  Shop.cs:3 OrdersController.Add
        table    Shop.cs:1 Order
    "#]]
    .assert_eq(&workspace.succeed("explore /orders"));
}
